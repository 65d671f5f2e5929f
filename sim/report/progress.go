package report

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r" + ansi.EraseLineRight
)

// Progress is one status line that erases itself. It prints only on a terminal.
type Progress struct {
	mu    sync.Mutex
	out   io.Writer // nil when there is no terminal, and after Done
	width int
	line  string
	drawn bool
	// redraw is set while a line waits to be drawn. Waiting, not dropping, keeps the last line true.
	redraw *time.Timer
}

// NewProgress starts a status line on stderr. Call Done before printing anything else.
func NewProgress(stderr io.Writer) *Progress {
	if width, terminal := terminalWidth(stderr, os.Getenv); terminal {
		return &Progress{out: stderr, width: width}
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
		// A line that wrapped could not be erased.
		_, _ = io.WriteString(p.out, eraseLine+ansi.Truncate(defuse(shortLine(p.line)), p.width-1, "…"))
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
