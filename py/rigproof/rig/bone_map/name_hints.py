"""What a bone's name suggests. This is the only place where a name is read for its meaning."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Hint:
    part: str = ""  # a key of _PARTS, or "" where the name says nothing
    side: int = 0  # +1 left, -1 right
    girdle: str = ""  # "arm" or "leg": which pair of limbs the name belongs to
    stem: str = ""  # the name without its side: twins share it
    control: bool = False  # an IK handle, a pole, a socket
    helper: bool = False  # a twist or corrective bone beside the real joint
    tip: bool = False  # it marks where its parent ends
    deforms: bool = False  # marked as a bone that moves vertices, as Rigify marks them
    cloth: bool = False  # of hair or a loose garment

    @property
    def ends_a_limb(self) -> bool:
        """A foot or a hand; or a control that is named for a limb, and so lies at its end."""
        return self.part in ("foot", "hand") or (self.control and self.part in ("arm", "leg"))

    def mirrors(self, other: "Hint") -> bool:
        """A stray L or R in a meaningless name is no side: it takes a twin with the other one."""
        alike = (
            self.part == other.part
            if self.part
            else self.stem.rstrip("0123456789 ") == other.stem.rstrip("0123456789 ")
        )
        return alike and self.side * other.side < 0


# MMD's standard bones. Longer words come first, as they contain the shorter ones.
_JAPANESE = {
    "下半身": "hips",
    "上半身": "spine",
    "手首": "wrist",
    "足首": "ankle",
    "つま先": "toe",
    "足先": "toe",
    "親指": "thumb",
    "人差指": "index",
    "人指": "index",
    "中指": "middle",
    "薬指": "ring",
    "小指": "little",
    "ひじ": "elbow",
    "肘": "elbow",
    "ひざ": "knee",
    "膝": "knee",
    "腕": "arm",
    "肩": "shoulder",
    "足": "leg",
    "首": "neck",
    "頭": "head",
    "目": "eye",
    "捩": "twist",
    "先": "tip",
    "左": "left",
    "右": "right",
    "髪": "hair",
    "スカート": "skirt",
    "袖": "sleeve",
    "胸": "breast",
    "尻尾": "tail",
    "キャンセル": "helper",
}
_SIDES = dict.fromkeys(("l", "left", "lt", "lft"), 1) | dict.fromkeys(("r", "right", "rt", "rgt"), -1)
_CORNERS = {
    "fl": "front l",
    "fr": "front r",
    "bl": "back l",
    "br": "back r",
    "hl": "back l",
    "hr": "back r",
    "lf": "l",
    "rf": "r",
    "lb": "back l",
    "rb": "back r",  # "lf" is "left" as often as "left front"
}
# The first match wins: "LeftHandIndex1" is a finger, and "HeadHair" is not the head.
_PARTS = {
    "tail": "tail",
    "extra": "hair\\w*|skirt|cape|cloak|cloth|coat|dress|ribbon|scarf|sleeve|ears?|breast|bust|antennae?|horns?"
    "|(twin|pony|pig)tail|weapon|sword|shield|gun|prop|hat|backpack|(eye)?(brow|lid|lash)|lip|tongue|teeth|cheek"
    "|feather|mane|fins?|flippers?|flukes?|feelers?|whiskers?",
    "wing": "wings?",
    "toe": "toes?|toebase|ball",
    "palm": "metacarpal|middle hand|in hand|finger base|carpal \\d",
    "Thumb": "thumb",
    "Index": "index|pointer|fore ?finger",
    "Middle": "(middle|mid)(?!.*(leg|arm|spine|back|foot|paw|thigh|shin|knee|body|torso|neck))",
    "Ring": "ring",
    "Little": "little|pinky|pinkie",
    "finger": "fingers?|digit",
    "hand": "hand|wrist|palm|fist",
    "foot": "(fore|hind)?(foot|paw)|feet|ankle|hoof|hock",
    "lowerArm": "(fore|lower|low|lo) ?arm|arm (lower|low)|elbow|radius|ulna",
    "upperArm": "(upper|up) ?arm|arm (upper|up)|humerus|biceps?",
    "lowerLeg": "(lower|low|lo) ?leg|leg (lower|low)|shin|calf|knee|tibia|crus",
    "upperLeg": "(upper|up) ?leg|leg (upper|up)|thigh|femur",
    "clavicle": "clavicle|collar|collarbone|scapula|hip joint|buttock",
    "shoulder": "shoulder|shldr",
    "hips": "hips?|pelvis",
    "arm": "arm",
    "leg": "(fore|hind)?leg",
    "eye": "eye|eyeball",
    "jaw": "jaw|chin|mouth|mandible",
    "head": "head|skull",
    "face": "face|facial|nose|snout|muzzle|beak",
    "neck": "neck",
    "spine": "spine|chest|torso|abdomen|waist|thorax|(upper|lower)back",
}
_PATTERNS = {part: re.compile(rf"\b({words})\b") for part, words in _PARTS.items()}
_CONTROL = re.compile(r"\b(ik|fk|pole|target|pt|mch|org|tweak|socket|slot|dummy|ctrl|ctl)\b|control|orient|track")
_HELPER = re.compile(r"twist|\b(roll|share|helper|cancel|corrective|adj|sub|bulge|jiggle)\b")
_TIP = re.compile(r"\b(end|tip|nub|leaf|top|site)\b")
_DEFORMS = re.compile(r"^def\b")
_CLOTH = re.compile(r"\b(hair\w*|(twin|pony|pig) ?tail|braid|skirt|cape|cloak|cloth|coat|dress|ribbon|scarf)\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_GIRDLES = {
    **dict.fromkeys(("hand", "lowerArm", "upperArm", "arm"), "arm"),
    **dict.fromkeys(("foot", "lowerLeg", "upperLeg", "leg"), "leg"),
}


@lru_cache(maxsize=4096)
def read_name(name: str) -> Hint:
    words = _words(name)
    side = next((_SIDES[word] for word in reversed(words) if word in _SIDES), 0)
    stem = " ".join(word for word in words if word not in _SIDES)
    part = _part(stem)
    girdle = _GIRDLES.get(part, "")
    if girdle and re.search(r"\b(front|fore(leg|foot|paw)?)\b", stem):
        girdle = "arm"
    elif girdle and re.search(r"\b(back|rear|hind(leg|foot|paw)?)\b", stem):
        girdle = "leg"
    flags = (bool(pattern.search(stem)) for pattern in (_CONTROL, _HELPER, _TIP, _DEFORMS, _CLOTH))
    return Hint(part, side, girdle, stem, *flags)


def is_twist_name(name: str) -> bool:
    hint = read_name(name)
    return not hint.control and bool(re.search(r"twist|\broll\b", hint.stem))


def _part(stem: str) -> str:
    return next((part for part, pattern in _PATTERNS.items() if pattern.search(stem)), "")


def _words(name: str) -> list[str]:
    """Without the namespace; "lhand", "leftarm" and "legFL" are taken apart."""
    plain = unicodedata.normalize("NFKC", re.split(r"[:|]", name[-200:])[-1])
    if not plain.isascii():
        for japanese, english in _JAPANESE.items():
            plain = plain.replace(japanese, f" {english} ")
        plain = re.sub(r"(?<=shoulder) +[CP]\b", " helper", plain)  # they carry and cancel the shoulder's rotation
    words: list[str] = []
    for word in map(str.lower, _WORD.findall(plain)):
        joined = re.fullmatch(r"(left|right|l|r)(\w{3,})|(\w{3,})(left|right)", word)
        if joined and not _part(word) and _part(joined[2] or joined[3]) not in ("", "extra"):
            words += filter(None, joined.groups())
        else:
            words += _CORNERS.get(word, word).split()
    return words
