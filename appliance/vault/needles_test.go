package vault

import (
	"math/rand/v2"
	"testing"
)

func TestTheSieveMissesNoSpellingAtAnyOffset(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, key := range []string{"12345678", "a-longer/key+of-some-forty-characters-xx"} {
		n := newNeedles(spellings([]string{key}))
		for _, needle := range n.all {
			for offset := range 100 {
				data := make([]byte, offset, 500)
				_, _ = random.Read(data)
				if n.mayBeIn(data) || !n.mayBeIn(append(data, needle...)) {
					t.Fatalf("wrong about %q after %d bytes", needle, offset)
				}
			}
		}
	}
}
