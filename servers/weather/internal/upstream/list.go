package upstream

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
)

// maxListed is ten times the longest list of places, steps or alerts that a provider sends.
const maxListed = 1000

// A List is a JSON array of bounded length. A plain slice would let each "{}"
// in a reply cost a hundred times its size.
type List[T any] []T

// UnmarshalJSONFrom reads an array, and leaves the list not nil.
func (l *List[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if open, err := d.ReadToken(); err != nil || open.Kind() != '[' {
		return errors.Join(err, errors.New("a list is not an array"))
	}
	list := List[T]{}
	for d.PeekKind() != ']' {
		if len(list) == maxListed {
			return errors.New("a list is too long")
		}
		list = append(list, *new(T))
		if err := json.UnmarshalDecode(d, &list[len(list)-1]); err != nil {
			return err
		}
	}
	*l = list
	_, err := d.ReadToken()
	return err
}
