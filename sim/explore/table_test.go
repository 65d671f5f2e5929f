package explore

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sseprove/sseprove/model"
)

func TestDefaultEventsHaveRoomForALongTable(t *testing.T) {
	var table []model.Row
	for i := range 6 {
		table = append(table, model.Row{Status: fmt.Sprint("stage", i), MayBecome: []string{fmt.Sprint("stage", i+1), "failed"}})
	}
	contract, err := model.NewContract(table)
	if err != nil {
		t.Fatal(err)
	}
	scope := referenceScope("")
	scope.Subject.Contract = contract
	if covered := explore(t, scope, Options{Seed: "1", Runs: 100}).Covered[0]; !strings.Contains(covered, "review (up to 6 events)") {
		t.Error(covered)
	}
}
