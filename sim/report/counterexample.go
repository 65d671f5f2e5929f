package report

import (
	"fmt"
	"slices"
	"strings"
)

// counterexample is one story, and every violation that it shows.
type counterexample struct {
	violations []Violation
	story      []Step
	// breaks holds, by index into story, the properties that break there.
	breaks map[int][]string
}

// counterexamples joins the violations that tell the same story. Those of one trace may stop at different steps.
func counterexamples(violations []Violation) []*counterexample {
	var all []*counterexample
	for _, v := range violations {
		i := slices.IndexFunc(all, func(c *counterexample) bool { return c.tells(v) })
		if i < 0 {
			i, all = len(all), append(all, &counterexample{breaks: map[int][]string{}})
		}
		all[i].add(v)
	}
	return all
}

func (c *counterexample) tells(v Violation) bool {
	shared := min(len(c.story), len(v.Story))
	sameTrace := v.Trace != "" && v.Trace == c.violations[0].Trace
	return (sameTrace || shared > 0 && len(c.story) == len(v.Story)) &&
		slices.EqualFunc(c.story[:shared], v.Story[:shared], func(a, b Step) bool { return a.Text == b.Text })
}

func (c *counterexample) add(v Violation) {
	c.violations = append(c.violations, v)
	if len(v.Story) > len(c.story) {
		c.story = v.Story
	}
	for i, step := range v.Story {
		if name := shortLine(v.Property); step.Breaks && !slices.Contains(c.breaks[i], name) {
			c.breaks[i] = append(c.breaks[i], name)
		}
	}
}

// distinct collects the different values, in order, that the violations have in one field.
func (c *counterexample) distinct(field func(Violation) []string) []string {
	var values []string
	for _, v := range c.violations {
		for _, value := range field(v) {
			if value = oneLine(value); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (c *counterexample) commands() []string {
	return c.distinct(func(v Violation) []string { return []string{v.Reproduce} })
}

// places are the trace files, each with its first violation's line in the form that editors open.
func (c *counterexample) places() []string {
	return c.distinct(func(v Violation) []string {
		first := c.violations[slices.IndexFunc(c.violations, func(other Violation) bool { return other.Trace == v.Trace })]
		if v.Trace != "" && first.Line > 0 {
			return []string{fmt.Sprintf("%s:%d", v.Trace, first.Line)}
		}
		return []string{v.Trace}
	})
}

// source names the run that the story was shrunk from, if it was.
func (c *counterexample) source() string {
	if run := c.violations[0].Run; run > 0 {
		return fmt.Sprintf("run %d, which explore repeats alone with the same seed and --run %[1]d", run)
	}
	return ""
}

// caption introduces the story.
func (c *counterexample) caption() string {
	caption := "How it happens, in " + plural(len(c.story), "step")
	if hazards := c.distinct(func(v Violation) []string { return v.Hazards }); len(hazards) > 0 {
		caption += " (needs: " + strings.Join(hazards, ", ") + ")"
	}
	return caption
}

// turn announces the step at which the story enters its healing or its loop.
func (c *counterexample) turn(i int) string {
	var before Step
	if i > 0 {
		before = c.story[i-1]
	}
	switch step := c.story[i]; {
	case step.Loop && !before.Loop:
		return "From here on, these steps repeat for ever"
	case step.Healing && !before.Healing && !step.Loop:
		return "From here on, no more hazards"
	}
	return ""
}

// traceFindings words the violations that name no property, but a way in which a trace failed.
var traceFindings = map[string]string{
	"outcome":    "no longer runs as recorded",
	"reproduces": "no longer catches its fault",
}

// damage says in a few words what the violations amount to.
func damage(violations []Violation) string {
	var broken, phrases []string
	for _, name := range properties(violations) {
		if phrase, ok := traceFindings[name]; ok {
			phrases = append(phrases, "a trace "+phrase)
		} else {
			broken = append(broken, name)
		}
	}
	if len(broken) > 0 {
		phrases = slices.Insert(phrases, 0, "breaks "+strings.Join(broken, ", "))
	}
	return strings.Join(phrases, "; ")
}

func (v Violation) headline() string {
	if phrase, ok := traceFindings[v.Property]; ok {
		return "the trace " + phrase
	}
	if v.Expected {
		return shortLine(v.Property) + " is broken, as expected"
	}
	return shortLine(v.Property) + " is broken"
}
