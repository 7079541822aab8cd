"""What a user does in QGIS. Layers are named by their ids."""

import dataclasses
import os
import time

import offline
import processing
from processing.gui.Postprocessing import handleAlgorithmResults
from qgis import core, utils
from qgis.PyQt.QtCore import QEventLoop, QSize, Qt, QUrl, QVariant
from qgis.PyQt.QtNetwork import QNetworkRequest

project = core.QgsProject.instance()
registry = core.QgsApplication.processingRegistry()
provider = utils.plugins["geo_regress_qgis"].provider
built_for = provider.engine


class RefusedError(Exception):
    pass


class Feedback(core.QgsProcessingFeedback):
    def __init__(self, cancel_at):
        super().__init__()
        self.cancel_at, self.errors, self.steps, self.percents = cancel_at, [], [], []
        self.progressChanged.connect(self.percents.append, Qt.ConnectionType.DirectConnection)

    def reportError(self, error, fatalError=False):
        self.errors.append(error)

    def setProgressText(self, text):
        self.steps.append(text)
        if self.cancel_at and text.startswith(self.cancel_at):
            self.cancel()


def plain(value):
    if isinstance(value, QVariant):
        return None
    return value.toString(Qt.DateFormat.ISODate) if hasattr(value, "toString") else str(value)


def reset():
    """Close the project, and return the requests that were blocked."""
    project.clear()
    if provider.engine is not built_for:
        use_engine()
    requests, offline.blocked[:] = offline.blocked[:], []
    return requests


def use_engine(**changes):
    provider.engine = dataclasses.replace(built_for, **changes) if changes else built_for
    provider.refreshAlgorithms()


def fetch(path):
    """What the network manager gives for a local file, and the requests that were blocked."""
    request = QNetworkRequest(QUrl.fromLocalFile(path))
    return bytes(core.QgsNetworkAccessManager.blockingGet(request).content()).decode(), reset()


def algorithms():
    advanced = core.QgsProcessingParameterDefinition.Flag.FlagAdvanced
    return {
        each.name(): {
            "help": each.shortHelpString(),
            "parameters": {
                p.name(): {"advanced": bool(p.flags() & advanced), "help": p.help()}
                for p in each.parameterDefinitions()
            },
            "outputs": {output.name(): output.type() for output in each.outputDefinitions()},
        }
        for each in provider.algorithms()
    }


def run(tool, *, selected=False, cancel_at=None, **parameters):
    """As the dialog does it: in a background task, and then loading the output."""
    if selected:
        parameters["INPUT"] = core.QgsProcessingFeatureSourceDefinition(parameters["INPUT"], True)
    if "OUTPUT" in parameters:
        parameters["OUTPUT"] = core.QgsProcessingOutputLayerDefinition(
            parameters["OUTPUT"], project
        )
    algorithm, feedback = registry.algorithmById(f"geo_regress:{tool}"), Feedback(cancel_at)
    context, before = core.QgsProcessingContext(), set(project.mapLayers())
    context.setProject(project)
    is_valid, problem = algorithm.checkParameterValues(parameters, context)
    if not is_valid:
        raise RefusedError(problem)
    start, results, loop = time.perf_counter(), {}, QEventLoop()
    task = core.QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    if not task.isCanceled():
        task.executed.connect(lambda _, found: (results.update(found), loop.quit()))
        core.QgsApplication.taskManager().addTask(task)
        loop.exec()
    if feedback.errors:
        raise RefusedError("\n".join(feedback.errors))
    if results:
        handleAlgorithmResults(algorithm, context, feedback, parameters=parameters)
    return results | {
        "seconds": time.perf_counter() - start,
        "layer": next(iter(set(project.mapLayers()) - before), None),
        "log": feedback.textLog().replace("\N{NO-BREAK SPACE}", " "),
        "steps": feedback.steps,
        "percents": feedback.percents,
    }


def run_in_console(tool, **parameters):
    results = processing.run(f"geo_regress:{tool}", parameters)
    return results | {"OUTPUT": results["OUTPUT"].fields().names()}


def search_then_fit(layer, formula):
    """A model of the designer, in which one tool's output is the next one's formula."""
    model, sources = core.QgsProcessingModelAlgorithm(), core.QgsProcessingModelChildParameterSource
    formulas = {
        "search": sources.fromStaticValue(formula),
        "ols": sources.fromChildOutput("search", "BEST_FORMULA"),
    }
    for name, source in formulas.items():
        child = core.QgsProcessingModelChildAlgorithm(f"geo_regress:{name}")
        child.setChildId(name)
        child.addParameterSources("INPUT", [sources.fromStaticValue(layer)])
        child.addParameterSources("FORMULA", [source])
        model.addChildAlgorithm(child)
    context, feedback = core.QgsProcessingContext(), Feedback(None)
    context.setProject(project)
    results, is_done = model.run({}, context, feedback)
    assert is_done, feedback.errors
    return results["CHILD_RESULTS"]["ols"]


def has_children():
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def load(uri, name="layer", kind="ogr"):
    layer = core.QgsVectorLayer(uri, name, kind)
    assert layer.isValid(), uri
    return project.addMapLayer(layer).id()


def in_memory(layer, name):
    copy = project.mapLayer(layer).materialize(core.QgsFeatureRequest())
    copy.setName(name)
    return project.addMapLayer(copy).id()


def call(layer, method, *arguments):
    return getattr(project.mapLayer(layer), method)(*arguments)


def undo(layer):
    project.mapLayer(layer).undoStack().undo()


def edit(layer, *, add, at, change=None, delete=None):
    """Leave unsaved an added feature, and perhaps a changed value and a deleted feature."""
    layer = project.mapLayer(layer)
    layer.startEditing()
    if change:
        feature, field, value = change
        assert layer.changeAttributeValue(feature, layer.fields().indexOf(field), value)
    if delete:
        assert layer.deleteFeature(delete)
    values = {layer.fields().indexOf(name): value for name, value in add.items()}
    shape = core.QgsGeometry.fromWkt(at)
    assert layer.addFeature(core.QgsVectorLayerUtils.createFeature(layer, shape, values))


def add_virtual_field(layer, name, expression):
    project.mapLayer(layer).addExpressionField(expression, core.QgsField(name, QVariant.Double))


def join(layer, other, field):
    link = core.QgsVectorLayerJoinInfo()
    link.setJoinLayer(project.mapLayer(other))
    link.setJoinFieldName(field)
    link.setTargetFieldName(field)
    link.setPrefix("joined_")
    assert project.mapLayer(layer).addJoin(link)


def table(layer):
    layer = project.mapLayer(layer)
    features = sorted(layer.getFeatures(), key=lambda feature: (feature.id() < 0, feature.id()))
    return {
        "types": {f.name(): [int(f.type()), f.length(), f.precision()] for f in layer.fields()},
        "aliases": {f.name(): f.alias() for f in layer.fields() if f.alias()},
        "values": {name: [each[name] for each in features] for name in layer.fields().names()},
        "shapes": [each.geometry().asWkt() for each in features],
        "renderer": layer.renderer() and layer.renderer().type(),
    }


def legend(layer):
    return [item.label() for item in project.mapLayer(layer).renderer().legendSymbolItems()]


def colours(layer):
    """The layer is drawn, and each feature's colour is read from the middle of it."""
    layer, settings = project.mapLayer(layer), core.QgsMapSettings()
    settings.setLayers([layer])
    settings.setOutputSize(QSize(900, 900))
    settings.setOutputDpi(192)
    settings.setDestinationCrs(layer.crs())
    settings.setExtent(layer.extent().buffered(50))
    job = core.QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image, to_pixel = job.renderedImage(), settings.mapToPixel().transform
    middles = (to_pixel(each.geometry().centroid().asPoint()) for each in layer.getFeatures())
    return [image.pixelColor(int(point.x()), int(point.y())).name() for point in middles]


def save_own_style(layer):
    """One colour for all, saved as the layer's default."""
    layer = project.mapLayer(layer)
    symbol = core.QgsSymbol.defaultSymbol(layer.geometryType())
    layer.setRenderer(core.QgsSingleSymbolRenderer(symbol))
    if layer.storageType() == "GPKG":
        layer.saveStyleToDatabase("mine", "", True, "")
    else:
        layer.saveDefaultStyle()
