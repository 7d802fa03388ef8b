"""descant voices"""

from descant.cli.terminal import show
from descant.singing.casting import pitch_range
from descant.voices import shipped_voices


def voices() -> None:
    """List the shipped voices, with their ranges and credits."""
    show(
        f"{voice.name:9} {pitch_range(voice.lowest, voice.highest):8} {voice.credit}"
        for voice in shipped_voices()
    )
