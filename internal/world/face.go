package world

// Face lets a public package define a type on an internal one without showing its fields or methods.
type Face[T any] struct{ inner *T }

// FaceOf wraps inner.
func FaceOf[T any](inner *T) Face[T] { return Face[T]{inner} }

// Inner unwraps any type that is defined on a Face. It returns nil for nil.
func Inner[T any, F ~struct{ inner *T }](face *F) *T {
	if face == nil {
		return nil
	}
	return Face[T](*face).inner
}

// Recipients narrows a multicast.
type Recipients struct {
	Conns Set[*Conn]
	Only  bool // or else all but Conns
}

// Includes reports whether c is among the recipients.
func (r *Recipients) Includes(c *Conn) bool { return r.Only == (r.Conns.find(c) >= 0) }
