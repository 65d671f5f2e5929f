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

// counterexamples joins the violations that share a trace. Their stories may stop at different steps.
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
	return v.Trace != "" && v.Trace == c.violations[0].Trace &&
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

// place is the trace file, with the line of the first breaking step in the form that editors open.
func (c *counterexample) place() string {
	v := c.violations[0]
	if v.Trace != "" && v.Line > 0 {
		return fmt.Sprintf("%s:%d", oneLine(v.Trace), v.Line)
	}
	return oneLine(v.Trace)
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

func (v Violation) headline() string {
	if v.Expected {
		return shortLine(v.Property) + " is broken, as expected"
	}
	return shortLine(v.Property) + " is broken"
}
