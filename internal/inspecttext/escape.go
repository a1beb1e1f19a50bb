// Package inspecttext puts an inspector's answers into words, or lines of JSON, for a terminal.
// Whatever they hold, the only control character in its output is the newline that it puts after a line itself.
package inspecttext

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// escape writes all that is not a visible character or a space as JSON would: controls, DEL, bidi and other format
// characters, and line separators. Bytes that are not UTF-8 become U+FFFD.
func escape(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// block escapes a text that may have several lines, and marks each after the first, so that none can pass for a line
// of the tool's own.
func block(text, margin string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = escape(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n"+margin+"| ") + "\n"
}

// Message returns an error's text or a note, ready to print.
func Message(text string) string { return block(text, "  ") }

// JSON returns a value as one line.
func JSON[T any](value T) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return escape(strings.TrimSuffix(b.String(), "\n")) + "\n", nil
}
