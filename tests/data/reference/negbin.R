# Writes negbin.json. Needs the R packages MASS, sandwich and jsonlite, and GDAL's ogr2ogr.
# The counties are those of nc_sids.gpkg.
suppressMessages({library(MASS); library(sandwich)})
system("ogr2ogr -f CSV counties.csv nc_sids.gpkg")
counties <- read.csv("counties.csv")
invisible(file.remove("counties.csv"))
tight <- glm.control(epsilon = 1e-13, maxit = 500)
describe <- function(formula, data) {
  model <- glm.nb(as.formula(formula), data, control = tight)
  link <- predict(model, se.fit = TRUE)
  plain <- glm(as.formula(formula), poisson, data, control = tight)
  # glm.nb's own SE.theta is taken one loose step before theta settles.
  settled <- theta.ml(model$y, fitted(model), limit = 100, eps = 1e-9)
  null <- glm.nb(if (grepl("offset", formula)) SID74 ~ offset(log(BIR74)) else update(formula(model), . ~ 1), data, control = tight)
  # rstudent divides by an estimated dispersion, which this model fixes at 1.
  studentised <- rstudent(model) * influence(model)$sigma
  list(
    formula = formula, coef = unname(coef(model)), se = unname(sqrt(diag(vcov(model)))),
    se_HC0 = unname(sqrt(diag(vcovHC(model, "HC0")))), se_HC3 = unname(sqrt(diag(vcovHC(model, "HC3")))),
    statistics = list(
      theta = model$theta, theta_std_error = attr(settled, "SE"), deviance = deviance(model),
      null_deviance = model$null.deviance, log_likelihood = as.numeric(logLik(model)),
      aic = AIC(model), bic = BIC(model), pearson_chi2 = sum(residuals(model, "pearson")^2)
    ),
    lr = if (attr(terms(model), "intercept")) 2 * as.numeric(logLik(model) - logLik(null)) else NA,
    against_poisson = 2 * as.numeric(logLik(model) - logLik(plain)),
    first10 = lapply(list(
      estimated = fitted(model), std_resid = rstandard(model), studentised = studentised,
      deviance_residual = residuals(model), pearson_residual = residuals(model, "pearson"),
      leverage = hatvalues(model), cooks_d = cooks.distance(model),
      mean_low = exp(link$fit - qnorm(0.975) * link$se.fit)
    ), function(values) unname(values[1:10]))
  )
}
jsonlite::write_json(list(
  source = paste0(R.version.string, ", MASS ", packageVersion("MASS"), ", glm.nb"),
  rate = describe("SID74 ~ NWSHARE74 + offset(log(BIR74))", counties),
  count = describe("SID74 ~ log(BIR74) + NWSHARE74", counties),
  wide = describe("BIR74 ~ NWSHARE74", counties),
  no_intercept = describe("SID74 ~ 0 + NWSHARE74 + log(BIR74)", counties)
), "negbin.json", digits = NA, auto_unbox = TRUE, na = "null")
