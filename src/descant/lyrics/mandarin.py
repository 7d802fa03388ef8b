"""Mandarin: pinyin to phonemes, and a text's characters to pinyin."""

import re
import unicodedata
from functools import cache

from descant.lyrics.phonemes import Syllable
from descant.lyrics.polyphones import read_characters
from descant.lyrics.syllables import parse_table
from descant.lyrics.words import HAN

_INITIALS = parse_table(
    "b b,p p,m m,f f,d d,t t,n n,l l,g g,k k,s s,h hx,j jy,q qy,x xy,zh zr,ch cr,sh sr,r rz,"
    "z dz,c ts"
)
_FINALS = parse_table(
    "a a,o o,e eo,ai ay,ei ey,ao aw,ou ow,er er,an a n,ang a ng,en ax n,eng ax ng,ong u ng,"
    "i i,ia y a,io y o,ie y e,iao y aw,iu y ow,ian y eh n,iang y a ng,in i n,ing i ng,iong y u ng,"
    "u u,ua w a,uo w o,uai w ay,ui w ey,uan w a n,uang w a ng,un w ax n,"
    "v ue,ve yv e,van yv eh n,vn ue n"
)
_WHOLE = parse_table(
    "yi y i,yin y i n,ying y i ng,you y ow,wu w u,wei w ey,wen w ax n,weng w ax ng,yu yv ue,"
    "yun yv ue n,bo b w o,po p w o,mo m w o,fo f w o,zi dz ii,ci ts ii,si s ii,zhi zr ir,"
    "chi cr ir,shi sr ir,ri rz ir,n ax n,ng ax ng,m ax m,hm hx ax m,"
    "hng hx ax ng,wong w ax ng"
)
# The finals, as spelled, that follow each initial ("-" for none).
_SPELLINGS = parse_table(
    "- a ai an ang ao e ei en eng er o ou,"
    "b a ai an ang ao ei en eng i ian iang iao ie in ing o u,"
    "p a ai an ang ao ei en eng i ian iao ie in ing o ou u,"
    "m a ai an ang ao e ei en eng i ian iao ie in ing iu o ou u,"
    "f a an ang ei en eng iao o ou u,"
    "d a ai an ang ao e ei en eng i ia ian iao ie ing iu ong ou u uan ui un uo,"
    "t a ai an ang ao e ei eng i ian iao ie ing ong ou u uan ui un uo,"
    "n a ai an ang ao e ei en eng i ian iang iao ie in ing iu ong ou u uan ue un uo v ve,"
    "l a ai an ang ao e ei eng i ia ian iang iao ie in ing iu o ong ou u uan ue un uo v ve,"
    "g/k/h a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo,"
    "j/q/x i ia ian iang iao ie in ing iong iu u uan ue un v van ve vn,"
    "zh/ch a ai an ang ao e ei en eng i ong ou u ua uai uan uang ui un uo,"
    "sh a ai an ang ao e ei en eng i ou u ua uai uan uang ui un uo,"
    "r an ang ao e en eng i ong ou u ua uan ui un uo,"
    "z/c/s a ai an ang ao e ei en eng i ong ou u uan ui un uo,"
    "y a an ang ao e i in ing o ong ou u uan ue un,"
    "w a ai an ang ei en eng o u"
)
_PINYIN = {
    initial.strip("-") + final
    for initials, finals in _SPELLINGS.items()
    for initial in initials.split("/")
    for final in finals
}


def toneless(pinyin: str) -> str:
    """Pinyin in lower case without tone marks or numbers, with v for ü."""
    letters = unicodedata.normalize("NFD", pinyin.lower())
    letters = letters.replace("u\u0308", "v").replace("u:", "v")
    return re.sub("[\u0300\u0301\u0304\u0306\u030c]|[0-5]$", "", letters)


def pinyin_syllable(pinyin: str) -> Syllable | None:
    """One pinyin syllable, with or without its tone; None if it isn't one."""
    pinyin = toneless(pinyin)
    if pinyin in _WHOLE:
        return Syllable(_WHOLE[pinyin], "zh")
    if pinyin not in _PINYIN:
        return None
    pinyin = re.sub("(?<=^[jqxy])u|(?<=^[ln])u(?=e)", "v", pinyin)
    pinyin = re.sub("^w", "u", re.sub("^y", "i", re.sub("^yv", "v", pinyin)))
    initial = next((pinyin[:size] for size in (2, 1) if pinyin[:size] in _INITIALS), "")
    return Syllable(_INITIALS.get(initial, ()) + _FINALS[pinyin[len(initial) :]], "zh")


def split_pinyin(text: str) -> list[str]:
    """The toneless syllables of a word such as "nǐhǎo" or "xi'an"; none if it isn't pinyin."""

    @cache
    def split(rest: str, first: bool) -> tuple[str, ...]:
        if rest[:1] in "aeo" and not first:  # pinyin would have an apostrophe here
            return ()
        for size in range(min(6, len(rest)), 0, -1):
            head, tail = rest[:size], rest[size:]
            if head in _PINYIN and (not tail or split(tail, False)):
                return (head, *split(tail, False))
        return ()

    parts = [split(toneless(part), True) for part in re.split("['-]|(?<=[0-5])", text) if part]
    return [syllable for part in parts for syllable in part] if all(parts) else []


def toneless_pinyin(text: str) -> list[str]:
    """The reading in context of each Chinese character in a text, with v for ü."""
    return [one for run in re.findall(f"[{HAN}]+", text) for one in read_characters(run)]
