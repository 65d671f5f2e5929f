package child

import (
	"bytes"
	"strings"
)

const (
	tailBytes = 2 << 10
	tailLines = 12
)

// tail keeps the end of what a process writes. It is read only after the process has been waited for.
type tail struct {
	text []byte
	// starved is kept apart, because Node buries that message under a native stack trace.
	starved bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.starved = t.starved || bytes.Contains(t.text, []byte("heap out of memory"))
	if extra := len(t.text) - tailBytes; extra > 0 {
		t.text = append(t.text[:0], t.text[extra:]...)
	}
	return len(p), nil
}

// quote is the end of an error message.
func (t *tail) quote() string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t.text), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return ""
	}
	return "; its stderr ends:\n  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}
