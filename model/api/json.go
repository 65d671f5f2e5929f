package api

import (
	"errors"
	"fmt"
	"math"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sseprove/sseprove/model"
)

// field is a dotted path into a JSON object. The empty field does not exist.
type field string

// fields holds the paths of one kind of object.
type fields struct{ ticket, seq, status, text, replaces, items, id field }

// set ignores errors because FromYAML has tried every pair of paths.
func (f field) set(object []byte, value any) []byte {
	if f != "" {
		object, _ = sjson.SetBytes(object, string(f), value)
	}
	return object
}

// get takes null for absent, as servers with one struct for all events write it.
func (f field) get(object []byte) (gjson.Result, bool) {
	if f == "" {
		return gjson.Result{}, false
	}
	value := gjson.GetBytes(object, string(f))
	return value, value.Type != gjson.Null
}

func (f field) text(object []byte) (string, error) {
	value, _ := f.get(object)
	if value.Type != gjson.String {
		return "", fmt.Errorf("the field %q is not there, or is not a string", f)
	}
	return value.Str, nil
}

// name reads a ticket's name, which may be a number.
func (f field) name(object []byte) (string, error) {
	if value, _ := f.get(object); value.Type == gjson.Number {
		return value.Raw, nil
	}
	return f.text(object)
}

// optionalName requires a name unless the mapping's key is none: simulated replies have one, so a page may rely on it.
func (f field) optionalName(object []byte, key string) (string, error) {
	if name, _ := f.name(object); name != "" || f == "" {
		return name, nil
	}
	return "", fmt.Errorf("the field %q names no ticket; set %s, which may be none", f, key)
}

// number also reads digits in a string, which is how some services write 64-bit integers.
func (f field) number(object []byte) (model.Seq, error) {
	value, _ := f.get(object)
	if seq := parseCursor(value.String()); seq != model.BadCursor && seq != math.MaxInt32 {
		return seq, nil
	}
	return 0, fmt.Errorf("the field %q is not there, or is not a whole number below 2^31-1", f)
}

func checkObject(data []byte) error {
	if !gjson.ValidBytes(data) || !gjson.ParseBytes(data).IsObject() {
		return errors.New("it is not a JSON object")
	}
	return nil
}

// EventJSON is an event's data: what a frame carries and a reducer receives.
func (a *API) EventJSON(e *model.Event) []byte {
	object := a.eventFields.ticket.set([]byte("{}"), e.Ticket.String())
	return a.setChange(a.eventFields.seq.set(object, int32(e.Seq)), e)
}

func (a *API) setChange(object []byte, e *model.Event) []byte {
	if e.Kind == model.StatusEvent {
		return a.eventFields.status.set(object, a.contract.Name(e.Status))
	}
	object = a.eventFields.text.set(object, e.Text.String())
	if e.Kind == model.EditEvent {
		object = a.eventFields.replaces.set(object, int32(e.Replaces))
	}
	return object
}

// readChange reads all of an event but its ticket and seq.
func (a *API) readChange(object []byte, isItem bool, e *model.Event) error {
	if !isItem {
		name, err := a.eventFields.status.text(object)
		e.Kind, e.Status = model.StatusEvent, a.contract.Status(name)
		return err
	}
	text, err := a.eventFields.text.text(object)
	e.Kind, e.Text = model.ItemEvent, model.NewText(text)
	if _, edits := a.eventFields.replaces.get(object); edits && err == nil {
		e.Kind = model.EditEvent
		e.Replaces, err = a.eventFields.replaces.number(object)
	}
	return err
}

func (a *API) hasText(object []byte) bool {
	_, present := a.eventFields.text.get(object)
	return present && a.HasItems()
}

// SnapshotJSON is the body of a snapshot: what its route returns and a reducer receives.
func (a *API) SnapshotJSON(lists *model.Lists, s *model.Snapshot) []byte {
	object := a.stateJSON(&a.snapshotFields, s)
	if a.snapshotFields.items == "" {
		return object
	}
	list := []byte("[")
	for i, item := range lists.Expand(nil, s.Items) {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, a.itemFields.text.set(a.itemFields.id.set([]byte("{}"), int32(item.ID)), item.Text.String())...)
	}
	object, _ = sjson.SetRawBytes(object, string(a.snapshotFields.items), append(list, ']'))
	return object
}

func (a *API) stateJSON(f *fields, s *model.Snapshot) []byte {
	object := f.ticket.set([]byte("{}"), s.Ticket.String())
	return f.status.set(f.seq.set(object, int32(s.Seq)), a.contract.Name(s.Status))
}
