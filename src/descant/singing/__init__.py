"""Score to audio: arrange, plan, perform. Only `perform` and `render` import torch."""
