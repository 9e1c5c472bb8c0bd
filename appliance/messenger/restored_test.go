package messenger

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/journal"
)

func TestARestoredChatNeitherHearsNorSaysAnythingTwice(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	// Discord's reference gives 175928847299117063 as an id of this moment.
	lasts := map[string]string{"discord": "175928847298985984", "slack": "1462015105.000000", "telegram": "7"}
	for name := range lasts {
		err = errors.Join(err, j.Write(pairings.Put(name, pairing{Owner: "me", Last: "7"}), inbox.Put(name+"/a", letter{}), outbox.Put(name+"/a", parcel{})))
	}
	if err := errors.Join(err, Restored(j, time.UnixMilli(1462015105796))); err != nil {
		t.Fatal(err)
	}
	for name, want := range lasts {
		p, _, _ := pairings.Get(j, name)
		heard, _ := keys(j, inbox, name)
		said, _ := keys(j, outbox, name)
		if p.Last != want || p.Owner != "me" || heard != nil || said != nil {
			t.Errorf("%s: %+v, %q, %q", name, p, heard, said)
		}
	}
}
