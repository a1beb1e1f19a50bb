package catalog

import (
	"fmt"
	"strconv"
	"strings"
)

func (t *Type) describe(lines []string) []string {
	own := t.Parts[0].Name
	lines = append(lines, own+": actor")
	for _, part := range t.Parts {
		prefix := own + "."
		if part.Name != own {
			prefix += part.Name[strings.LastIndex(part.Name, ".")+1:] + "."
		}
		for _, f := range part.Fields {
			lines = append(lines, fmt.Sprintf("%s%s: field %s%s %s", prefix, f.Name, f.Audience, word(f.Interpolate, "interpolate"), f.Signature))
		}
		for _, m := range part.Methods {
			delivery := "reliable"
			if m.Unreliable {
				delivery = "unreliable"
			}
			delivery += word(m.Anyone, "anyone") + word(m.Predicted, "predicted") + word(m.Rewinds, "rewind")
			lines = append(lines, fmt.Sprintf("%s%s: %s %s %s", prefix, m.Name, m.Kind, delivery, m.Signature))
		}
	}
	return lines
}

func word(given bool, text string) string {
	if given {
		return " " + text
	}
	return ""
}

// Differences says how a server's Lines differ from this client's. The server's text is quoted, and however much of
// it there is, little is kept.
func (s *Schema) Differences(server []string) string {
	const most = 20
	ours, theirs := map[string]bool{}, map[string]string{}
	for _, line := range s.Lines {
		name, _, _ := strings.Cut(line, ": ")
		ours[name] = true
	}
	var extra []string
	unlisted := 0
	for _, line := range server {
		switch name, description, _ := strings.Cut(line, ": "); {
		case ours[name]:
			theirs[name] = description
		case len(extra) < most:
			extra = append(extra, quote(name)+" is only on the server")
		default:
			unlisted++
		}
	}
	var found []string
	for _, line := range s.Lines {
		name, description, _ := strings.Cut(line, ": ")
		if other, ok := theirs[name]; !ok {
			found = append(found, name+" is only on the client")
		} else if other != description {
			found = append(found, fmt.Sprintf("%s is %q on the client and %s on the server", name, description, quote(other)))
		}
	}
	found = append(found, extra...)
	for i := 0; len(found) == 0 && i < min(len(server), len(s.Lines)); i++ {
		if name, _, _ := strings.Cut(s.Lines[i], ": "); server[i] != s.Lines[i] {
			found = append(found, name+" is declared in another order")
		}
	}
	if more := len(found) + unlisted - most; more > 0 {
		found = append(found[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(found, "; ")
}

func quote(text string) string {
	const most = 600
	if len(text) > most {
		return strconv.Quote(text[:most]) + "..."
	}
	return strconv.Quote(text)
}
