package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Table names a set of values of one type, ordered by key. Reading one sees
// every earlier write.
type Table[T any] string

// Put returns the op that stores value under key.
func (t Table[T]) Put(key string, value T) Op {
	data, err := json.Marshal(value)
	return Op{table: string(t), key: key, value: data, err: err}
}

// Delete returns the op that removes key.
func (t Table[T]) Delete(key string) Op { return Op{table: string(t), key: key} }

// Get returns the value under key.
func (t Table[T]) Get(j *Journal, key string) (value T, found bool, err error) {
	err = t.view(j, func(c *bolt.Cursor) error {
		k, data := c.Seek([]byte(key))
		if found = k != nil && string(k) == key; !found {
			return nil
		}
		return t.decode(k, data, &value)
	})
	return value, found, err
}

// Scan yields the values whose keys start with prefix, in order. It holds no
// transaction while the caller works.
func (t Table[T]) Scan(j *Journal, prefix string) iter.Seq2[T, error] {
	const pageSize = 512
	return func(yield func(T, error) bool) {
		for from := []byte(prefix); from != nil; {
			var page []T
			start := from
			from = nil
			err := t.view(j, func(c *bolt.Cursor) error {
				for k, data := c.Seek(start); k != nil && bytes.HasPrefix(k, []byte(prefix)); k, data = c.Next() {
					if len(page) == pageSize {
						from = bytes.Clone(k)
						break
					}
					var value T
					if err := t.decode(k, data, &value); err != nil {
						return err
					}
					page = append(page, value)
				}
				return nil
			})
			for _, value := range page {
				if !yield(value, nil) {
					return
				}
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
		}
	}
}

// Last returns up to limit values, or all if limit is 0, from the highest key down.
func (t Table[T]) Last(j *Journal, limit int) ([]T, error) {
	values := []T{}
	err := t.view(j, func(c *bolt.Cursor) error {
		for k, data := c.Last(); k != nil && (limit == 0 || len(values) < limit); k, data = c.Prev() {
			var value T
			if err := t.decode(k, data, &value); err != nil {
				return err
			}
			values = append(values, value)
		}
		return nil
	})
	return values, err
}

func (t Table[T]) view(j *Journal, read func(*bolt.Cursor) error) error {
	if err := j.Sync(); err != nil {
		return err
	}
	return j.db.View(func(tx *bolt.Tx) error {
		if bucket := tx.Bucket([]byte(t)); bucket != nil {
			return read(bucket.Cursor())
		}
		return nil
	})
}

func (t Table[T]) decode(key, data []byte, value *T) error {
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("the journal's entry %s/%s is damaged: %w", string(t), key, err)
	}
	return nil
}
