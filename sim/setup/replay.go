package setup

import (
	"fmt"

	"github.com/sseprove/sseprove/sim"
	"github.com/sseprove/sseprove/sim/trace"
)

// Replays loads traces and pairs each with what it runs on: the options' subject if they name one,
// and otherwise the trace's own. Traces of a profile that the subject is not for are left out, with a note.
func (o Options) Replays(paths []string) (replays []trace.Replay, notes []string, err error) {
	scope, err := o.Scope()
	if err != nil {
		return nil, nil, err
	}
	files, err := trace.LoadAll(paths, scope.Subject.Contract)
	if err != nil {
		return nil, nil, err
	}
	leftOut := 0
	for _, file := range files {
		own := *scope
		switch {
		case !o.NamesSubject():
			if own.Subject = file.BuiltIn(scope.Subject.Contract); own.Subject == nil {
				return nil, nil, fmt.Errorf("%s is a trace of %s: name that code with --page, --reducer or --reducer-cmd", file.Path, file.Subject)
			}
			own.Subject.Flags = append(own.Subject.Flags, scope.Subject.Flags...)
		case scope.Subject.Open != nil && scope.Profiles[0] == sim.Review && trace.Profile(file.Steps) == sim.Feed && file.BuiltIn(scope.Subject.Contract) != nil:
			leftOut++
			continue
		}
		replays = append(replays, trace.Replay{File: file, Scope: &own})
	}
	if leftOut > 0 {
		notes = append(notes, fmt.Sprintf("left out %d trace(s) with items; add --profile feed if your code handles them", leftOut))
	}
	return replays, notes, nil
}
