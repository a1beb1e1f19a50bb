package state

// patchLog holds a collection's latest edits, for as long as they are smaller than the collection.
type patchLog struct {
	since   uint64 // the patches bring any version from this one up to date
	patches []patch
	size    int
}

type patch struct {
	version uint64
	edits   []byte
}

// add returns the log with the edits that made version, after a change in previous. Nil edits end the log.
func (l *patchLog) add(previous, version uint64, edits []byte, wholeSize int) *patchLog {
	if edits == nil {
		return nil
	}
	if l == nil {
		l = &patchLog{since: previous}
	}
	l.patches = append(l.patches, patch{version, edits})
	for l.size += len(edits); l.size > wholeSize; l.patches = l.patches[1:] {
		l.since, l.size = l.patches[0].version, l.size-len(l.patches[0].edits)
		l.patches[0] = patch{}
	}
	return l
}

// after returns the patches that follow a version, if the log has them all.
func (l *patchLog) after(version uint64) ([]patch, bool) {
	if l == nil || version < l.since {
		return nil, false
	}
	first := len(l.patches)
	for first > 0 && l.patches[first-1].version > version {
		first--
	}
	return l.patches[first:], true
}
