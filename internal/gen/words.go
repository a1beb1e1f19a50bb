package gen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// vocabulary is the words that a directive or a tag may have, as its docs write them: "notify", "step=X".
type vocabulary []string

func (v vocabulary) keys() []string {
	keys := make([]string, len(v))
	for i, form := range v {
		keys[i], _, _ = strings.Cut(form, "=")
	}
	return keys
}

// words are the options of one directive or tag, and the mistakes found in them so far.
type words struct {
	values   map[string]string
	mistakes []string
}

// read keeps the words that are in the vocabulary. Its messages call their place by the given name.
func (v vocabulary) read(list []string, place string) *words {
	w, keys := &words{values: map[string]string{}}, v.keys()
	for _, word := range list {
		key, value, hasValue := strings.Cut(word, "=")
		i := slices.Index(keys, key)
		switch {
		case i < 0:
			w.failf("%s has no option %q: %s", place, key, v.advise(key))
		case w.has(key):
			w.failf("%s is given twice: keep one", key)
		case hasValue != (v[i] != key):
			w.failf("%q is malformed: write %s", word, v[i])
		default:
			w.values[key] = value
		}
	}
	return w
}

func (v vocabulary) advise(unknown string) string {
	if len(v) == 0 {
		return "remove it"
	}
	keys := v.keys()
	if slices.Contains(keys, "un"+unknown) {
		return "that is the default, so remove it"
	}
	if i := slices.Index(keys, closest(unknown, keys)); i >= 0 {
		return "did you mean " + v[i] + "?"
	}
	return "choose from " + strings.Join(v, ", ")
}

func (w *words) failf(format string, args ...any) {
	w.mistakes = append(w.mistakes, fmt.Sprintf(format, args...))
}

func (w *words) has(key string) bool {
	_, ok := w.values[key]
	return ok
}

// oneOf returns which of some words that exclude each other is there, or "".
func (w *words) oneOf(keys []string) string {
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !w.has(key) })
	if len(given) == 0 {
		return ""
	}
	if len(given) > 1 {
		w.failf("%s exclude each other: keep one", strings.Join(given, " and "))
	}
	return given[0]
}

func parsePositive(text string) (n float64, ok bool) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || n <= 0 {
		return 0, false
	}
	return n, true
}

// number returns the value of key=N, or 0.
func (w *words) number(key string) float64 {
	n, ok := parsePositive(w.values[key])
	if !ok && w.has(key) {
		w.failf("%s is %q: give a finite number above 0", key, w.values[key])
	}
	return n
}

// interval returns the time between events at rate=N/s, or 0.
func (w *words) interval() time.Duration {
	if !w.has("rate") {
		return 0
	}
	text, perSecond := strings.CutSuffix(w.values["rate"], "/s")
	n, ok := parsePositive(text)
	const slowest, fastest = 1e-6, 1e9
	switch {
	case !ok || !perSecond:
		w.failf("rate is %q: give a number above 0 per second, such as rate=10/s or rate=0.5/s", w.values["rate"])
	case n < slowest || n > fastest:
		w.failf("rate is %q: keep it between %g/s and %g/s", w.values["rate"], slowest, fastest)
	default:
		return time.Duration(math.Round(float64(time.Second) / n))
	}
	return 0
}
