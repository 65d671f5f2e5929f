package sim

import (
	"math"

	"github.com/sseprove/sseprove/model"
)

// Only a page has a clock. For other clients every time stays 0, so any timer may fire at any moment.
const (
	// patience is how long a healthy link may keep a page waiting without spending a budget.
	patience = 4000
	// longLag is how long it may after a Lag: longer than a page should wait.
	longLag = model.SilenceLimit + 2*model.HeartbeatInterval
)

func (w *World) after(page *Page, delay int64) int64 {
	if !w.Subject.Page {
		return 0
	}
	return page.Now + delay
}

// touch notes that something moved on a connection.
func (w *World) touch(page *Page, c *Connection) {
	if w.Subject.Page {
		c.HeartbeatAt = page.Now + model.HeartbeatInterval
		c.PatientUntil = max(c.PatientUntil, page.Now+patience)
	}
}

// keepTime removes the timers that may not fire yet: those that are not the earliest,
// and those that would keep a healthy link waiting past its patience.
func (p *Page) keepTime(m *Moves) {
	next := int64(math.MaxInt64)
	if m.Own.Has(Timer) {
		next = p.TimerAt
	}
	if m.Own.Has(Grace) {
		// The page gets the whole delay, so a timer at its very end comes first.
		next = min(next, p.GraceAt+1)
	}
	for link, kinds := range m.Links {
		if c := &p.Links[link]; kinds.Has(Heartbeat) {
			next = min(next, c.HeartbeatAt)
		} else if kinds&busyKinds != 0 {
			next = min(next, max(c.PatientUntil, p.Now))
		}
	}
	if p.TimerAt > next {
		m.Own &^= 1 << Timer
	}
	if p.GraceAt >= next {
		m.Own &^= 1 << Grace
	}
	for link := range m.Links {
		if p.Links[link].HeartbeatAt > next {
			m.Links[link] &^= 1 << Heartbeat
		}
	}
}
