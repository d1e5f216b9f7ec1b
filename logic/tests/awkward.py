"""Names that some output format would take for markup."""

NAMES = (
    *("</svg>", 'a"b', "[red]", "$x_1$", "=1+1", "<script>", "&amp;", "{#%^~}", "a]b", "it's `x`"),
    *("\\", r"\N", r"\input{x}", "two\nlines", "\x1b[31m", "\0", "\t", "\u202e", "\uffff", "^^M"),
    *("", " ", "true", "größe", "Łódź", "ðþ", "φ_1", "мир", "世界", "🙂", "A̅", "x ≤ 3", "--", "?`"),
)
