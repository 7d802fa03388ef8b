"""MeloDISinger's three networks, saved as one."""

from descant.models.melodisinger.config import MeloDISingerConfig
from descant.models.melodisinger.decoder import InfillingDecoder
from descant.models.melodisinger.fpip import FPIP
from descant.models.melodisinger.melodrp import MeloDRP
from descant.models.weights import Model


class MeloDISinger(Model):
    Config = MeloDISingerConfig

    def __init__(self, config: MeloDISingerConfig) -> None:
        super().__init__(config)
        self.melodrp = MeloDRP(config)
        self.fpip = FPIP(config)
        self.decoder = InfillingDecoder(config)
