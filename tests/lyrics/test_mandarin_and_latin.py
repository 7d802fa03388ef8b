from importlib.resources import files

import pytest

from descant.lyrics import LyricError, Word, pronounce, syllables_of
from descant.lyrics.mandarin import pinyin_syllable, split_pinyin, toneless_pinyin
from descant.lyrics.syllables import parse_table

PINYIN = parse_table(
    "zhuang zr w a ng,bo b w o,duo d w o,he hx eo,yi y i,wu w u,yu yv ue,lǜ l ue,lv3 l ue,"
    "ju jy ue,zi dz ii,ci ts ii,shi sr ir,ri rz ir,er er,ben b ax n,dong d u ng,tian t y eh n,"
    "xie xy y e,liu l y ow,you y ow,qiong qy y u ng,gui g w ey,wen w ax n,chun cr w ax n,"
    "yue yv e,nüe n yv e,quan qy yv eh n,jun jy ue n,ying y i ng,yao y aw"
)


@pytest.mark.parametrize("pinyin", PINYIN)
def test_pinyin_becomes_phonemes(pinyin):
    syllable = pinyin_syllable(pinyin)
    assert (syllable.phonemes, syllable.language, syllable.stress) == (PINYIN[pinyin], "zh", None)


def test_what_is_not_pinyin():
    assert [pinyin_syllable(text) for text in ("", "fe", "gi", "love", "nihao")] == [None] * 5
    assert split_pinyin("xi'an") == ["xi", "an"]
    assert split_pinyin("xian") == ["xian"]
    assert split_pinyin("fangan") == ["fan", "gan"]
    assert split_pinyin("baby") == []


@pytest.mark.parametrize(
    ("text", "pinyin"),
    [
        ("快乐的音乐", "kuai le de yin yue"),
        ("音樂銀行", "yin yue yin hang"),
        ("看著手機", "kan zhe shou ji"),
        ("睡不着", "shui bu zhao"),
        ("慢慢地走过大地", "man man de zou guo da di"),
        ("忘不了", "wang bu liao"),
        ("我们都会长大", "wo men dou hui zhang da"),
        ("路很长", "lu hen chang"),
        ("重来, ok? 重要", "chong lai zhong yao"),
        ("我得走了", "wo dei zou le"),
        ("绿", "lv"),
    ],
)
def test_polyphones_are_read_in_context(text, pinyin):
    assert toneless_pinyin(text) == pinyin.split()
    sung = [one for one in syllables_of(text) if one.language == "zh"]
    assert sung == [pinyin_syllable(one) for one in pinyin.split()]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("wǒ ài nǐ", "我爱你"),
        ("wo3 ai4 ni3", "我爱你"),
        ("Wo ai ni", "我爱你"),
        ("我 ai ni", "我爱你"),
        ("第105天", "第一百零五天"),
        ("1999年", "一九九九年"),
        ("18岁", "十八岁"),
    ],
)
def test_other_ways_to_write_mandarin(text, same):
    assert syllables_of(text) == syllables_of(same)


def test_characters_share_a_note_or_leave_it_holding():
    shared, held = pronounce([Word("我的", ("我的",)), Word("心", ("心", "+"))])
    assert shared == ((pinyin_syllable("wo"), pinyin_syllable("de")),)
    assert held == ((pinyin_syllable("xin"),), ())


@pytest.mark.parametrize(
    ("written", "sung"),
    [
        ("Ag-nus", "'a | n y u s"),
        ("ex-cel-sis", "e k | 'sh e l | s i s"),
        ("cae-li", "'ch e | l i"),
        ("sus-ci-pe", "'s u | sh i | p e"),
        ("re-gi-na", "dx e | 'jh i | n a"),
        ("gra-ti-as", "'g dx a | ts i | a s"),
        ("gra-tia", "'g dx a | ts y a"),
        ("hos-ti-as", "'o | s t i | a s"),
        ("lau-da-mus", "l aw | 'd a | m u s"),
        ("mi-hi", "'m i | k i"),
        ("san-gui-ne", "'s a ng | g w i | n e"),
        ("e-ius", "'e | y u s"),
        ("Is-ra-el", "'i s | dx a | e l"),
        ("Lá-za-ro", "'l a | dz a | dx o"),
        ("e-lei-son", "e | 'l e y | s o n"),
        ("Glo-o-ri-a", "'g l o | _ | dx i | a"),
        ("fa-mu-lis", "'f a | m u | l i s"),
        ("cæ-lum", "'ch e | l u m"),
    ],
)
def test_latin_is_read_the_italian_way(written, sung):
    (notes,) = pronounce([Word(written.replace("-", ""), tuple(written.split("-")))], "la")
    shown = ["'" * note[0].stress + " ".join(note[0].phonemes) if note else "_" for note in notes]
    assert " | ".join(shown) == sung


def test_digits_in_latin_are_refused():
    with pytest.raises(LyricError, match="write numbers out"):
        syllables_of("Psalmus 23", "la")


@pytest.mark.parametrize("language", ["zh", "la"])
def test_the_corpus_texts_are_in_their_language(language):
    for line in (
        (files("descant.corpus") / "texts" / f"{language}.txt").read_text("utf-8").splitlines()
    ):
        syllables = syllables_of(line)
        assert {syllable.language for syllable in syllables} == {language}, line
        assert 8 <= len(syllables) <= 14, line
