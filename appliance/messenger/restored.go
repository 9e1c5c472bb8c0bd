package messenger

import (
	"errors"
	"fmt"
	"time"

	"github.com/factotum/factotum/appliance/journal"
)

// Restored has the chats of a journal that comes from a backup start from now.
// The home that it was taken of has heard and said what came in between.
func Restored(j *journal.Journal, now time.Time) error {
	const discordEpoch = 1420070400000
	// These platforms are asked for all that came after a message, and their ids are times.
	idNow := map[string]string{"slack": fmt.Sprint(now.Unix(), ".000000"), "discord": fmt.Sprint((now.UnixMilli() - discordEpoch) << 22)}
	var names []string
	err := pairings.Walk(j, "", journal.Up, func(key, _ []byte) bool {
		names = append(names, string(key))
		return true
	})
	for _, name := range names {
		p, _, errPairing := pairings.Get(j, name)
		heard, errIn := emptying(j, inbox, name)
		said, errOut := emptying(j, outbox, name)
		if id := idNow[name]; id != "" && p.Owner != "" {
			p.Last = id
		}
		err = errors.Join(err, errPairing, errIn, errOut, j.Write(append(append(heard, said...), pairings.Put(name, p))...))
	}
	return err
}
