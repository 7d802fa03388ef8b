"""Mandarin: characters to pinyin, and pinyin to phonemes."""

import re
import unicodedata

from descant.lyrics.phonemes import Syllable

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"


def _table(text: str) -> dict[str, list[str]]:
    return {name: phonemes for name, *phonemes in map(str.split, text.split(","))}


_INITIALS = _table(
    "b b,p p,m m,f f,d d,t t,n n,l l,g g,k k,s s,h hx,j jy,q qy,x xy,zh zr,ch cr,sh sr,r rz,"
    "z dz,c ts"
)
_FINALS = _table(
    "a a,o o,e eo,ai ay,ei ey,ao aw,ou ow,er er,an a n,ang a ng,en ax n,eng ax ng,ong u ng,"
    "i i,ia y a,io y o,ie y e,iao y aw,iu y ow,ian y eh n,iang y a ng,in i n,ing i ng,iong y u ng,"
    "u u,ua w a,uo w o,uai w ay,ui w ey,uan w a n,uang w a ng,un w ax n,"
    "v ue,ve yv e,van yv eh n,vn ue n"
)
_WHOLE = _table(
    "yi y i,yin y i n,ying y i ng,you y ow,wu w u,wei w ey,wen w ax n,weng w ax ng,yu yv ue,"
    "yun yv ue n,bo b w o,po p w o,mo m w o,fo f w o,zi dz ii,ci ts ii,si s ii,zhi zr ir,"
    "chi cr ir,shi sr ir,ri rz ir,lue l yv e,nue n yv e,n ax n,ng ax ng,m ax m,hm hx ax m,"
    "hng hx ax ng,wong w ax ng"
)


def toneless(pinyin: str) -> str:
    """One syllable in lower case without its tone mark or number, with v for ü."""
    letters = unicodedata.normalize("NFD", pinyin.lower())
    letters = letters.replace("u\u0308", "v").replace("u:", "v")
    return re.sub("[\u0300-\u036f]|[0-5]$", "", letters)


def pinyin_syllable(pinyin: str) -> Syllable | None:
    """One pinyin syllable, with or without its tone; None if it isn't one."""
    pinyin = toneless(pinyin)
    if pinyin in _WHOLE:
        return Syllable(tuple(_WHOLE[pinyin]), "zh")
    pinyin = re.sub("(?<=^[jqxy])u", "v", pinyin)
    pinyin = re.sub("^w", "u", re.sub("^y", "i", re.sub("^yv", "v", pinyin)))
    initial = next((pinyin[:size] for size in (2, 1) if pinyin[:size] in _INITIALS), "")
    final = _FINALS.get(pinyin[len(initial) :])
    return Syllable((*_INITIALS.get(initial, ()), *final), "zh") if final else None


def toneless_pinyin(text: str) -> list[str]:
    """The reading in context of each Chinese character in a text, with v for ü."""
    from pypinyin import lazy_pinyin

    return [toneless(one) for run in re.findall(f"[{HAN}]+", text) for one in lazy_pinyin(run)]
