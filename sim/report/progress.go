package report

import (
	"io"
	"os"
	"sync"
	"time"
)

const (
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
	// A line that wrapped could not be erased, so the terminal is told to cut it off.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Progress is one status line that erases itself. It prints only on a terminal.
type Progress struct {
	mu    sync.Mutex
	out   io.Writer // nil when there is no terminal, and after Done
	line  string
	drawn bool
	// redraw is set while a line waits to be drawn. Waiting, not dropping, keeps the last line true.
	redraw *time.Timer
}

// NewProgress starts a status line on stderr. Call Done before printing anything else.
func NewProgress(stderr io.Writer) *Progress {
	if _, terminal := terminalWidth(stderr, os.Getenv); terminal {
		return &Progress{out: stderr}
	}
	return &Progress{}
}

// Set replaces the line. Any goroutine may call it, as often as it likes.
func (p *Progress) Set(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line = line
	if p.out != nil && p.redraw == nil {
		p.redraw = time.AfterFunc(progressInterval, p.draw)
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.redraw = nil
	if p.out != nil {
		_, _ = io.WriteString(p.out, eraseLine+wrapOff+defuse(shortLine(p.line))+wrapOn)
		p.drawn = true
	}
}

// Done erases the line for good.
func (p *Progress) Done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = io.WriteString(p.out, eraseLine)
	}
	p.out, p.drawn = nil, false
}
