package catalog

import (
	"fmt"
	"slices"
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

// Differences says how a server's Lines differ from this client's. The server's text is quoted.
func (s *Schema) Differences(server []string) string {
	const most = 20
	theirs, ours := byName(server), byName(s.Lines)
	var found []string
	for _, line := range s.Lines {
		name, description, _ := strings.Cut(line, ": ")
		if other, ok := theirs[name]; !ok {
			found = append(found, name+" is only on the client")
		} else if other != description {
			found = append(found, fmt.Sprintf("%s is %q on the client and %q on the server", name, description, other))
		}
	}
	for _, line := range server {
		if name, _, _ := strings.Cut(line, ": "); ours[name] == "" {
			found = append(found, strconv.Quote(name)+" is only on the server")
		}
	}
	for i := 0; len(found) == 0 && i < min(len(server), len(s.Lines)); i++ {
		if name, _, _ := strings.Cut(s.Lines[i], ": "); server[i] != s.Lines[i] {
			found = append(found, name+" is declared in another order")
		}
	}
	if len(found) > most {
		found = append(slices.Clip(found[:most]), fmt.Sprintf("and %d more", len(found)-most))
	}
	return strings.Join(found, "; ")
}

func byName(lines []string) map[string]string {
	descriptions := make(map[string]string, len(lines))
	for _, line := range lines {
		name, description, _ := strings.Cut(line, ": ")
		descriptions[name] = description
	}
	return descriptions
}
