/** The data that Python packs into a page. Rows are features, in the order of the Result. */

/**
 * @typedef {object} Content
 * @property {string} source The layer's name and the model's.
 * @property {string} footnote
 * @property {Geometry | null} geometry Null for a plain table.
 * @property {Backdrop | null} backdrop
 * @property {TableContent} table
 * @property {Theme[]} themes The first one opens.
 * @property {string[]} summary The columns that describe any feature in brief.
 * @property {Explanation | null} explanation
 */

/** @typedef {Content & {geometry: Geometry, backdrop: Backdrop}} MapContent */

/**
 * What `geoRegress.ready` gives a page.
 * @typedef {object} Linked
 * @property {L.Map | null} map Null where there is no geometry.
 * @property {import("./table.js").Table} table
 * @property {import("./state.js").State} state
 * @property {Content} content With whatever the page added to it before packing.
 */

/**
 * @typedef {object} Explanation
 * @property {string[]} predictors The key of each field on the formula's right side.
 * @property {string[]} variables The key of each as it enters the model: what charts plot.
 * @property {Term[]} terms
 * @property {number} average The estimate for the average feature.
 * @property {string | null} contributionScale Such as "log-odds", if not that of the estimates.
 * @property {number | null} logBase Turns estimates into the outcome's own units.
 * @property {string} outcome
 * @property {string} response
 */

/**
 * @typedef {object} Term
 * @property {string} label
 * @property {string} key Of its contributions.
 * @property {string[]} predictors The keys of the fields that it is made from.
 */

/**
 * @typedef {object} Backdrop
 * @property {Geometry | null} land
 * @property {{name: string, geometry: Geometry}[]} context
 * @property {Basemap} basemap
 */

/**
 * @typedef {object} Basemap
 * @property {string} url
 * @property {L.TileLayerOptions} options
 * @property {boolean} startsOn
 * @property {boolean} muted Whether it is drawn in grey.
 */

/**
 * Paths on a grid whose x runs east and whose y runs south. Rings do not repeat a vertex.
 * @typedef {object} Geometry
 * @property {string} crs A name in `L.CRS`.
 * @property {number} left The grid's corner, in the map's projected units.
 * @property {number} top
 * @property {number} step One step of the grid, in the same units.
 * @property {"metric" | "imperial" | null} scaleBar
 * @property {Float64Array} x Of each vertex.
 * @property {Float64Array} y
 * @property {Float64Array} sizes The number of vertices in each path.
 * @property {Float64Array} kinds
 * @property {Float64Array} owners The row of each path, ascending.
 */

/**
 * @typedef {object} TableContent
 * @property {Float64Array | string[]} ids
 * @property {TextColumn | null} labels
 * @property {TextColumn} whyUnused
 * @property {Record<string, NumberColumn | LineColumn | CategoryColumn>} columns By the keys that
 *   `outputs/map/__init__.py` lists.
 * @property {Record<string, Interval>} intervals By the key of the column that each surrounds.
 */

/**
 * @typedef {object} Interval
 * @property {string} level Such as "95%".
 * @property {string} low The key of its lower ends.
 * @property {string} high
 */

/** @typedef {TextColumn & {label: string}} CategoryColumn */

/**
 * @typedef {object} TextColumn
 * @property {Float64Array} codes A position in `texts`, or -1 for null.
 * @property {string[]} texts
 */

/**
 * @typedef {object} NumberColumn
 * @property {string} label
 * @property {Float64Array} units Each value, in units of its last decimal place.
 * @property {number} decimals
 * @property {number} missing What stands for null among the units.
 * @property {"fixed" | "free" | "date"} style Dates are milliseconds from 1970, read as UTC.
 * @property {boolean} signed Whether positive values show a plus.
 */

/**
 * Numbers that are `intercept + slope *` those of another column.
 * @typedef {object} LineColumn
 * @property {string} label
 * @property {string} key Of the other column.
 * @property {number} slope
 * @property {number} intercept
 * @property {"free"} style
 * @property {boolean} signed
 */

/**
 * One way to colour the features.
 * @typedef {object} Theme
 * @property {string} key Of the column that it shows.
 * @property {string} group Its heading in the menu.
 * @property {string} title
 * @property {string} caption
 * @property {ClassSymbol[]} symbols One for each class, in the legend's order.
 * @property {number[]} counts The features drawn in each class.
 * @property {Float64Array} classes The class of each row.
 */

/**
 * @typedef {object} ClassSymbol
 * @property {string} label
 * @property {string} interval
 * @property {string} fill As #rrggbb.
 * @property {string} outline
 * @property {number} emphasis From 0, for no value, to 4. Higher is drawn later and larger.
 */

export {};
