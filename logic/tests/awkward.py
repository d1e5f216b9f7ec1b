"""Names that some output format would take for markup."""

from logic import KripkeModel

NAMES = (
    *("</svg>", 'a"b', "[red]", "$x_1$", "=1+1", "<script>", "&amp;", "{#%^~}", "a]b", "it's `x`"),
    *("\\", r"\N", r"\input{x}", "two\nlines", "\x1b[31m", "\0", "\t", "\u202e", "\uffff", "^^M"),
    *("", " ", "true", "größe", "Łódź", "ðþ", "φ_1", "мир", "世界", "🙂", "A̅", "x ≤ 3", "--", "?`"),
)


def awkward_model():
    """Each name as a world, as a letter and as a relation."""
    edges = [(NAMES[i // 3], name, name) for i, name in enumerate(NAMES)]
    return KripkeModel({name: [name] for name in NAMES}, edges, NAMES[0])
