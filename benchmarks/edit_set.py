"""48 edits of the takes in `lyrics.tsv`, eight of each of MeloDISinger's kinds. Model-written.

Rep-P   every new word has as many phonemes and syllables as the old one
Rep-S   as many syllables, but another number of phonemes in each changed run
Rep-SM  another number of syllables
Ins, Del, and Mix, which holds two or more of replacing, inserting and deleting
"""

_RADIO, _RADIO_BREATHY = "en-alto-1-control.flac", "en-alto-1-breathy.flac"
_SPINNING, _SPINNING_VIBRATO = "en-alto-2-control.flac", "en-alto-2-vibrato.flac"
_WONDER, _WONDER_FALSETTO = "en-alto-3-control.flac", "en-alto-3-falsetto.flac"
_FEVER, _FEVER_BREATHY = "en-tenor-4-control.flac", "en-tenor-4-breathy.flac"

# (file name, kind, new lyrics)
EDITS: list[tuple[str, str, str]] = [
    (_RADIO, "Rep-P", "when i was sad i'd listen to the radio"),
    (_RADIO, "Rep-SM", "when i was young i'd listen to the rain"),
    (_RADIO, "Ins", "when i was so young i'd listen to the radio"),
    (_RADIO, "Mix", "when i was home i'd listen to radio"),
    (_RADIO_BREATHY, "Rep-S", "when i was small i'd listen to the stereo"),
    (_RADIO_BREATHY, "Rep-SM", "when i was lonely i'd dance to the radio"),
    (_RADIO_BREATHY, "Ins", "when i was young i'd listen to the old radio"),
    (_RADIO_BREATHY, "Del", "when young i'd listen to the radio"),
    (_SPINNING, "Rep-P", "got my feet spinning no kidding i can't let you down"),
    (_SPINNING, "Rep-SM", "got my head spinning no joke i can't pin you down"),
    (_SPINNING, "Del", "got my head spinning i can't pin you down"),
    (_SPINNING, "Mix", "got my heart spinning no kidding i just can't pin you down"),
    (_SPINNING_VIBRATO, "Rep-S", "got my world spinning no kidding i can't hold you down"),
    (_SPINNING_VIBRATO, "Ins", "got my poor head spinning no kidding i can't pin you down"),
    (_SPINNING_VIBRATO, "Del", "my head spinning no kidding i can't pin you"),
    (_SPINNING_VIBRATO, "Mix", "got my head burning no kidding can't pin you down"),
    (
        _WONDER,
        "Rep-P",
        "i wonder how i wonder why "
        "yesterday you asked me about the blue blue moon and all that i can see",
    ),
    (
        _WONDER,
        "Rep-S",
        "i wonder where i wonder why "
        "yesterday you told me about the blue blue sky and all that i can find",
    ),
    (
        _WONDER,
        "Del",
        "i wonder how i wonder why you told me about the blue blue sky and all that i can see",
    ),
    (
        _WONDER,
        "Mix",
        "i wonder how i wonder why "
        "yesterday you told me about the blue sky and all that i can hear",
    ),
    (
        _WONDER_FALSETTO,
        "Rep-P",
        "i wonder who i wonder why "
        "yesterday you told me about the blue blue sky and all that i can do",
    ),
    (
        _WONDER_FALSETTO,
        "Rep-S",
        "i wonder how i wonder why "
        "saturday you told me about the blue blue sea and all that i can see",
    ),
    (
        _WONDER_FALSETTO,
        "Rep-SM",
        "i wonder how i wonder why "
        "last night you told me about the blue blue ocean and all that i can see",
    ),
    (
        _WONDER_FALSETTO,
        "Ins",
        "i wonder how and i wonder why "
        "yesterday you told me about the blue blue sky and all that i can see",
    ),
    (_FEVER, "Rep-P", "all along it was a river a cold sweat hot headed believer"),
    (_FEVER, "Rep-SM", "all along it was a dream a cold sweat hot headed believer"),
    (_FEVER, "Ins", "all along it was just a fever a cold sweat hot headed believer"),
    (_FEVER, "Mix", "all along it was a fever cold night hot headed believer"),
    (_FEVER_BREATHY, "Rep-S", "all along it was a secret a cold rain hot headed believer"),
    (_FEVER_BREATHY, "Rep-SM", "all along it was a fever a cold sweat hot headed dreamer"),
    (_FEVER_BREATHY, "Del", "all along it was a fever a cold sweat believer"),
    (_FEVER_BREATHY, "Mix", "and all along it was a fever a cold sweat light headed believer"),
    ("zh-alto-1.flac", "Rep-P", "我知道梦里有诗句 不知道他"),
    ("zh-alto-1.flac", "Ins", "我知道风里有诗句 却不知道你"),
    ("zh-alto-1.flac", "Mix", "我知道海里有诗句 不知你"),
    ("zh-alto-4.flac", "Rep-S", "你说过牵了手就算永远 但亲爱的那不是爱情"),
    ("zh-alto-4.flac", "Rep-SM", "你说过牵了手就算约定 可是亲爱的那不是爱情"),
    ("zh-alto-4.flac", "Del", "你说过牵了手就算约定 但那不是爱情"),
    ("zh-alto-5.flac", "Rep-S", "在我的歌里 在你的眼里"),
    ("zh-alto-5.flac", "Ins", "在我的怀里 也在你的眼里"),
    ("zh-tenor-7.flac", "Rep-P", "怀抱既然不能逗留 何不在离去的时刻"),
    ("zh-tenor-7.flac", "Del", "怀抱不能逗留 何不在离开的时候"),
    ("zh-tenor-7.flac", "Mix", "怀抱虽然不能逗留 何不在你离开的时候"),
    ("zh-tenor-8.flac", "Rep-S", "别说话 阳光你别带走"),
    ("zh-tenor-8.flac", "Ins", "别再说话 泪水你别带走"),
    ("zh-tenor-9.flac", "Rep-P", "我慢慢地听 花落下的声音 闭着眼睛幻想你不会停"),
    ("zh-tenor-9.flac", "Rep-SM", "我慢慢地听 树叶落下的声音 闭着眼睛幻想它不会停"),
    ("zh-tenor-9.flac", "Del", "我慢慢地听 雪落下的声音 幻想它不会停"),
]
