package gen

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var (
	audiences = vocabulary{"all", "owner", "others", "simulated", "autonomous", "team", "initial", "local"}
	tagWords  = slices.Concat(audiences, vocabulary{"position", "notify", "step=X", "interpolate"})

	tagPair     = regexp.MustCompile(`^ *([^\x00- :"\x7f]+):"(?:\\.|[^"\\])*"`)
	mentionsNet = regexp.MustCompile(`(?i)\bnet\b`)
	likeNetKey  = regexp.MustCompile(`(?i)^\W*net$`)
)

// netTag is what a field's net tag says.
type netTag struct {
	text                          string
	audience                      string
	position, notify, interpolate bool
	step                          float64
}

// parseTag reads a whole struct tag. It returns nil if that has no net key.
func parseTag(structTag string) (tag *netTag, mistakes []string) {
	text, ok := reflect.StructTag(structTag).Lookup("net")
	if mentions := countNetKeys(structTag); !ok && mentions > 0 {
		return nil, []string{fmt.Sprintf("the tag %#q is not quite a net tag: write net:\"all\", in lower case, with no space inside and only a space between keys", structTag)}
	} else if mentions > 1 {
		return nil, []string{"the tag has net twice: put all options in one, with commas between"}
	}
	if !ok {
		return nil, nil
	}
	if strings.TrimSpace(text) == "" || text == "-" {
		return nil, []string{fmt.Sprintf("net:%q says nothing: write net:\"all\" to send the field, or no net tag to keep it here", text)}
	}
	list := strings.Split(text, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	w := tagWords.read(list, "a net tag")
	tag = &netTag{
		text: text, audience: cmp.Or(w.oneOf(audiences), "all"),
		position: w.has("position"), notify: w.has("notify"), step: w.number("step"), interpolate: w.has("interpolate"),
	}
	if tag.notify && (tag.audience == "initial" || tag.audience == "local") {
		w.failf("no change to a field that is %s is ever sent, so notify would never fire: remove one of them", tag.audience)
	}
	if tag.interpolate && tag.audience != "all" {
		w.failf("every client is told when an interpolated field moves, so its audience must be all: remove %s or interpolate", tag.audience)
	}
	if tag.interpolate && tag.notify {
		w.failf("an interpolated field changes in every frame: remove notify, and read it when you draw")
	}
	if tag.audience == "local" && !tag.position {
		w.failf("local is for a position that culls but is not sent: add position, or remove the tag")
	}
	return tag, w.mistakes
}

// countNetKeys counts what was meant as a net key, whether or not package reflect would find it.
func countNetKeys(structTag string) (n int) {
	for {
		pair := tagPair.FindStringSubmatch(structTag)
		if pair == nil {
			break
		}
		if likeNetKey.MatchString(pair[1]) {
			n++
		}
		structTag = structTag[len(pair[0]):]
	}
	if mentionsNet.MatchString(structTag) {
		n++
	}
	return n
}
