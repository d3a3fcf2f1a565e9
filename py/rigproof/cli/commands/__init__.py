"""The commands and their options. This is click and not typer, whose import of pydantic outweighs a whole `check`."""

import click

from rigproof.cli.commands import check, clips, compare, fix, mount, retarget, sites


@click.group(
    commands=[
        sites.build,
        sites.serve,
        sites.init,
        sites.perform,
        check.check,
        fix.fix,
        mount.mount,
        clips.contacts,
        clips.lock,
        clips.convert,
        retarget.retarget,
        compare.compare,
    ],
    epilog="Exit status: 0 nothing failed, 1 a finding failed, 2 bad usage or an unreadable input.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="rigproof")
def app() -> None:
    """Prove that characters and their motion are right, and publish the proof as a static site."""
