package monitor

import (
	"fmt"

	"github.com/sseprove/sseprove/model"
)

// Judge collects what the monitors find. The monitors themselves are plain values that a
// search can copy and compare, and they remember nothing for a property that is switched off.
type Judge struct {
	*model.Env
	// On is the set of properties to judge.
	On Set
	// Broken is the set of those that have been broken, and Messages says how, the first time.
	Broken   Set
	Messages [NumProperties]string
	Coverage
	// Sampling lets monitors remember things for coverage alone, which a state search cannot afford.
	Sampling bool
	// Buffered says that frames wait in a buffer until the client reads them, as a page's do.
	Buffered bool
}

// Break records a violation, if the property is switched on.
func (j *Judge) Break(p Property, format string, args ...any) {
	if j.On.Has(p) && !j.Broken.Has(p) {
		j.Broken |= 1 << p
		j.Messages[p] = fmt.Sprintf(format, args...)
	}
}

func (j *Judge) exercise(p Property) { j.Exercised[p]++ }

// Reach counts a situation.
func (j *Judge) Reach(s Situation) { j.Reached[s]++ }
