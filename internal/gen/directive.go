package gen

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The verbs of directives.
const (
	verbActor     = "actor"
	verbComponent = "component"
	verbServer    = "server"
	verbClient    = "client"
	verbRemote    = "remote"
	verbMulticast = "multicast"
)

var (
	verbs = []string{verbActor, verbComponent, verbServer, verbClient, verbRemote, verbMulticast}
	// scopes maps an option to its constant in the schema package.
	scopes       = map[string]string{"always": "Always", "owneronly": "OwnerOnly", "serveronly": "ServerOnly", "withowner": "WithOwner"}
	scopeWords   = vocabulary{"always", "owneronly", "serveronly", "withowner"}
	actorWords   = slices.Concat(vocabulary{"cull=N", "leave=N", "priority=N", "rate=N/s"}, scopeWords)
	handlerWords = vocabulary{"unreliable", "anyone", "rate=N/s", "predicted", "rewind"}
	optionKeys   = slices.Concat(actorWords, handlerWords).keys()

	// lookalike splits a comment into its opening, an indent, a namespace, a separator, a verb and the rest.
	lookalike = regexp.MustCompile(`(?s)^(//+|/\*+)(\s*)([A-Za-z]+)(\s*:+\s*|[ .\-_])([A-Za-z]*)(.*?)(?:\*/)?$`)
)

// directive is an //earshot: or //rpc: comment. A near miss is read as what it was meant to be, so that one slip makes
// one error.
type directive struct {
	pos  token.Pos
	verb string // "" if it is like none

	scope                 string
	cull, leave, priority float64
	interval              time.Duration
	unreliable, anyone    bool
	predicted, rewind     bool
}

func (d *directive) marksType() bool { return d.verb == verbActor || d.verb == verbComponent }

func (d *directive) String() string {
	switch {
	case d.verb == "":
		return "the directive"
	case d.marksType():
		return "//earshot:" + d.verb
	default:
		return "//rpc:" + d.verb
	}
}

// parseDirective returns nil for a comment that is prose. A comment is alone if no other is on the line above or below.
func parseDirective(comment string, alone bool) (d *directive, mistakes []string) {
	match := lookalike.FindStringSubmatch(comment)
	if match == nil {
		return nil, nil
	}
	opening, indent, namespace, separator, verb := match[1], match[2], match[3], match[4], match[5]
	rest, _, _ := strings.Cut(match[6], " //")
	options := strings.Fields(rest)
	d = &directive{verb: closest(verb, verbs)}

	ours := strings.HasPrefix(comment, "//rpc:") || strings.HasPrefix(comment, "//earshot:")
	example := opening == "//" && !alone && indent != "" && indent != " "
	phrase := indent != "" && !strings.Contains(separator, ":") || separator == "."
	if !ours && (example || phrase || d.verb == "" || !likeNamespace(namespace) || !likeOptions(options)) {
		return nil, nil
	}
	if d.verb == "" {
		return d, []string{fmt.Sprintf("%q is no directive: write //earshot:actor or :component, or //rpc:server, :client, :remote or :multicast",
			"//"+namespace+":"+verb)}
	}
	if written := opening + indent + namespace + separator + verb; written != d.String() {
		mistakes = append(mistakes, fmt.Sprintf("%q is not quite a directive: write %s", written, d))
	}
	return d, append(mistakes, d.readOptions(options)...)
}

// likeNamespace goes by length for the short one, so that another tool's //grpc:server is left alone.
func likeNamespace(word string) bool {
	return closest(word, []string{"earshot"}) != "" || len(word) == len("rpc") && closest(word, []string{"rpc"}) != ""
}

// likeOptions tells what follows a directive from the rest of a sentence.
func likeOptions(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return !strings.Contains(word, "=") && closest(word, optionKeys) == ""
	})
}

func (d *directive) readOptions(options []string) (mistakes []string) {
	switch d.verb {
	case verbComponent:
		return vocabulary{}.read(options, d.String()).mistakes
	case verbActor:
		return d.readActorOptions(actorWords.read(options, d.String()))
	default:
		return d.readHandlerOptions(handlerWords.read(options, d.String()))
	}
}

func (d *directive) readActorOptions(w *words) (mistakes []string) {
	d.scope = w.oneOf(scopeWords)
	d.cull, d.leave, d.priority, d.interval = w.number("cull"), w.number("leave"), w.number("priority"), w.interval()
	if w.has("leave") && !w.has("cull") {
		w.failf("leave needs cull: add cull=N, the distance at which the actor comes into view")
	}
	if d.leave != 0 && d.leave < d.cull {
		w.failf("leave=%g is less than cull=%g: make it at least as large", d.leave, d.cull)
	}
	if w.has("cull") && d.scope != "" && d.scope != "withowner" {
		w.failf("distance never decides for an actor that is %s: remove cull or %[1]s", d.scope)
	}
	return w.mistakes
}

func (d *directive) readHandlerOptions(w *words) (mistakes []string) {
	d.unreliable, d.anyone, d.interval = w.has("unreliable"), w.has("anyone"), w.interval()
	if d.anyone && d.verb != verbServer {
		w.failf("anyone is for //rpc:server, where it admits clients other than the owner: remove it")
	}
	d.predicted, d.rewind = w.has("predicted"), w.has("rewind")
	for _, option := range []string{"predicted", "rewind"} {
		if w.has(option) && d.verb != verbServer {
			w.failf("%s is for //rpc:server, which takes a player's input: remove it", option)
		}
	}
	if d.predicted && d.anyone {
		w.failf("only the client that possesses an actor can predict it: remove anyone or predicted")
	}
	if d.predicted && d.unreliable {
		w.failf("a predicted call has its own way of travelling: remove unreliable")
	}
	if w.has("rate") && d.verb != verbServer && d.verb != verbRemote {
		w.failf("rate limits what clients send, and they never send an %s call: remove it", d)
	}
	return w.mistakes
}
