"""The `qgis-plugin` command: install the plugin into a QGIS profile, or pack it as a zip."""

from pathlib import Path

import click

from geo_regress.cli.shared import Command, Flag, overwrite_flag
from geo_regress.errors import UsageError

_EXAMPLES = """\b
Examples:
  geo-regress qgis-plugin --install
  geo-regress qgis-plugin -o plugin.zip

The plugin runs this copy of geo-regress. Install it again after you upgrade or move that."""


@click.command(
    "qgis-plugin",
    cls=Command,
    params=[
        Flag("Output", "--install", is_flag=True, help="Put it in QGIS, and switch it on."),
        Flag(
            "Output",
            "--profile",
            metavar="NAME|FOLDER",
            help="The QGIS user profile to install in. Default: the default one.",
        ),
        Flag("Output", "-o", "--output", metavar="FILE", help="Save it as a zip."),
        overwrite_flag(),
    ],
    epilog=_EXAMPLES,
)
def qgis_plugin(install: bool, profile: str | None, output: str | None, overwrite: bool) -> str:
    """Install the QGIS plugin, or build its zip."""
    from geo_regress.cli.plugin_installer import packaging, profiles

    if not install and output is None:
        raise UsageError("Add --install, or -o plugin.zip to install it from within QGIS.")
    if profile is not None and not install:
        raise UsageError("--profile applies to --install. Add that.")
    folders, lines = profiles.find(profile) if install else [], []
    if output is not None:
        packaging.write_zip(Path(output).expanduser(), overwrite)
        lines.append(f"Wrote the plugin to {output}.")
    for folder in folders:
        profiles.install(folder)
        lines.append(f"Installed the plugin in {folder}.")
    step = "Restart QGIS" if install else "In QGIS, choose Plugins > Manage > Install from ZIP"
    return "\n".join([*lines, f"{step}. The tools are in the Processing Toolbox."])
