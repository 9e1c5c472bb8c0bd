package main

import "testing"

func TestEachEditStillFitsItsSource(t *testing.T) {
	for _, g := range guards {
		if _, err := mutate("../..", g.edits); err != nil {
			t.Errorf("%s: %v", g.name, err)
		}
	}
}
