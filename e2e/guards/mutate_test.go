package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachEditStillFitsItsSource(t *testing.T) {
	sources, err := mutants("../..", guards)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range guards {
		for _, e := range g.edits {
			if !strings.Contains(sources[e.file], fmt.Sprintf("== %q", g.name)) {
				t.Errorf("%s changes no function of %s", g.name, e.file)
			}
		}
	}
}
