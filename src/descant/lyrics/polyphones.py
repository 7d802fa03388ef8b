"""Reads Chinese characters in context: pypinyin's phrases, mended where songs differ."""

import re
from functools import cache
from typing import Any

_ADVERBS = (
    "温柔|勇敢|安静|努力|自由|快乐|幸福|用力|认真|小心|孤独|孤单|尽情|不停|不断|大声|轻声|无声|肯定|"
    "痛快|疯狂|拼命|仔细|开心|深情|放肆|坚定|坚强|执着|无情|无助|无奈|简单|随意|轻易|不住|忍不住|"
    "骄傲|温暖|平静|热烈|愉快|真心|彻底|完全|突然|悄然|任性|狠心|伤心|寂寞|一次|一遍|一步|一点|般"
)
# A pattern's last character takes the reading. A later rule overrules an earlier one.
_RULES = [
    # pypinyin finds rare words across the seams of common ones: 看着|手机 isn't 着手.
    ("着", "zhe"),
    ("(?<=[执沉衣附])着|(?<![看望握牵拉挥招拍背举伸])着(?=[陆想落])", "zhuo"),
    ("(?<=[睡找猜点])着(?=了|$)|(?<=[睡找猜够摸用][不得])着|(?<=睡)着|着(?=[急凉魔])", "zhao"),
    ("着(?=迷(?![人茫惘雾路失离]))|(?<![带冒点举烤])着(?=火)", "zhao"),
    ("的", "de"),
    ("(?<=目)的(?!光)|(?<![我你他她们真])的(?=确(?![定认])|士(?![兵气]))", "di"),
    ("了", "le"),
    (
        "(?<=[不得])了(?=.)|(?<=[^对]不)了|(?<![为除忘])了(?=解(?![脱药开释])|却$|无[痕牵生])",
        "liao",
    ),
    ("(?<=[懂记觉获值晓舍赢取变])得了", "le"),
    ("(?<=[明未终])了(?=[的]|$)|(?<=没完没)了|(?<=不了)了(?=之)|(?<=一)了|(?<=一了百)了", "liao"),
    ("(?<=[我你他她们总还就都也])得(?=[走去要先把回学靠等说做有])", "dei"),
    (rf"(?:(?!天天|处处)(.)\1|{_ADVERBS})地(?![方球上下面图址点铁板平带狱])", "de"),
    ("都", "dou"),
    ("(?<=[首古成京])都|(?<=大)都(?=会)|都(?=[市城])", "du"),
    ("长", "chang"),
    ("(?<=[成生家校班队船市兄师年滋增酋村部学])长(?![长久远河夜])", "zhang"),
    ("(?<![漫悠很好多么太修细狭长拉])长(?=[大出满得成高辈着了在相]|不大)", "zhang"),
    ("弹", "tan"),
    ("(?<=[子炸导炮枪核])弹|弹(?=[药壳孔头])", "dan"),
    ("(?<![沉严尊体保珍慎隆看很太么])重(?=[来回逢新复温演播生返叠聚现头拾写])", "chong"),
    ("(?<=[一两几千万])重(?=[山天门浪])", "chong"),
    ("(?<=[一两几千])行(?![人动走])|(?<=排成.)行", "hang"),
    ("(?<=[奉偿归退交])还(?![是有在要会没不能])|还(?=给|清|债)", "huan"),
    ("(?<=[一个睡午])觉(?![得悟察])", "jiao"),
    ("(?<=[曲声语音腔格单情低高跑走])调", "diao"),
    ("(?<=[淹沉埋吞隐出])没(?![有人关])", "mo"),
    ("(?<=褪)色", "se"),
    ("血", "xue"),
    ("谁", "shui"),
    ("嗯", "en"),
    ("咯", "lo"),
]


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplify(run: str) -> str:
    """Simplified characters, one for one. Traditional 著 is 着 outside the words for writing."""
    simple = re.sub("(?<![显名原巨土编专])著(?![名作称述者])", "着", _simplifier().convert(run))
    return simple.replace("妳", "你") if len(simple) == len(run) else run


def read_characters(run: str) -> list[str]:
    """Toneless pinyin for each character of a clause. One with no reading stays as it is."""
    from pypinyin import lazy_pinyin

    run = simplify(run)
    readings = lazy_pinyin(run, errors=list)  # type: ignore[arg-type]
    for pattern, reading in _RULES:
        for match in re.finditer(pattern, run):
            readings[match.end() - 1] = reading
    return readings
