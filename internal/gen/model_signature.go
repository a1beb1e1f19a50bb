package gen

import (
	"crypto/sha256"
	"fmt"
	"go/types"
	"strings"
)

const (
	// maxRepeated is the longest text that a signature has twice.
	maxRepeated = 64
	// maxSignature is where a signature gives way to its hash, since every handshake may carry it.
	maxSignature = 512
)

// sign spells out a type without Go's names for it, so that renaming or moving a type keeps the schema.
func (s *shape) sign() string {
	if s.signature == "" {
		w := signer{spans: map[*shape]span{}}
		w.write(s)
		s.signature = w.text.String()
		if len(s.signature) > maxSignature {
			s.signature = fmt.Sprintf("%s... %x", strings.ToValidUTF8(s.signature[:maxSignature], ""), sha256.Sum256([]byte(s.signature)))
		}
	}
	return s.signature
}

func (f *field) sign() string {
	if f.step == 0 {
		return f.shape.sign()
	}
	return fmt.Sprintf("%s step=%g", f.shape.sign(), f.step)
}

func (m *method) sign() string {
	args := make([]string, len(m.args))
	for i, arg := range m.args {
		args[i] = arg.shape.sign()
	}
	text := "(" + strings.Join(args, ", ") + ")"
	if m.reply != nil {
		text += " " + m.reply.sign()
	}
	return text
}

// signer writes a type that is recursive, or long and repeated, as @n: the one that starts at byte n.
type signer struct {
	text  strings.Builder
	spans map[*shape]span
}

// span has no end while its type is being written.
type span struct{ start, end int }

func (w *signer) write(s *shape) {
	at, seen := w.spans[s]
	switch {
	case !seen:
		start := w.text.Len()
		w.spans[s] = span{start: start}
		w.expand(s)
		w.spans[s] = span{start, w.text.Len()}
	case at.end == 0 || at.end-at.start > maxRepeated:
		fmt.Fprintf(&w.text, "@%d", at.start)
	default:
		w.text.WriteString(w.text.String()[at.start:at.end])
	}
}

func (w *signer) expand(s *shape) {
	if s.meaning != "" {
		w.text.WriteString(string(s.meaning))
		return
	}
	switch s.kind {
	case kindRef:
		w.text.WriteString("ref")
	case kindBytes:
		w.text.WriteString("bytes")
	case kindArray:
		fmt.Fprintf(&w.text, "[%d]", s.length)
		w.write(s.elem)
	case kindSlice:
		w.text.WriteString("[]")
		w.write(s.elem)
	case kindMap:
		w.text.WriteString("map[")
		w.write(s.key)
		w.text.WriteString("]")
		w.write(s.elem)
	case kindStruct:
		w.text.WriteString("struct{")
		for i, field := range s.members {
			if i > 0 {
				w.text.WriteString("; ")
			}
			w.text.WriteString(field.Name() + " ")
			w.write(field.shape)
		}
		w.text.WriteString("}")
	default:
		w.text.WriteString(basicKind(s.goType).Name())
	}
}

// basicKind returns the type under a bool, number or string, with uint8 for byte and int32 for rune.
func basicKind(t types.Type) *types.Basic { return types.Typ[t.Underlying().(*types.Basic).Kind()] }
