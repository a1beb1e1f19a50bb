package inspecttext

import (
	"fmt"
	"strings"
)

const labelWidth = 8

// entry is a heading with labelled details below it. It escapes all that it is given.
type entry struct{ text strings.Builder }

func (e *entry) heading(text string) { e.text.WriteString(escape(text) + "\n") }

// detail adds nothing for an empty value.
func (e *entry) detail(label, value string) {
	if value != "" {
		fmt.Fprintf(&e.text, "  %-*s%s", labelWidth, label, block(value, strings.Repeat(" ", labelWidth)))
	}
}
