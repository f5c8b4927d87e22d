package convert

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
)

// orientation returns a JPEG's EXIF orientation, from 1 for upright to 8. Phones
// store most photos on their side, and a new file has no EXIF to say so.
func orientation(file io.ReaderAt) int {
	const tagOrientation, entryBytes = 0x0112, 12
	head := make([]byte, 128<<10)
	n, _ := file.ReadAt(head, 0) // a short file is all head
	_, exif, _ := bytes.Cut(head[:n], []byte("Exif\x00\x00"))
	if len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	table := exif[min(int(order.Uint32(exif[4:])), len(exif)-2):]
	for count, entries := order.Uint16(table), table[2:]; count > 0 && len(entries) >= entryBytes; count, entries = count-1, entries[entryBytes:] {
		if order.Uint16(entries) == tagOrientation {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 1
}

// turn sets upright a picture that has this orientation.
func turn(picture *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return picture
	}
	flipsX, flipsY, swaps := orientation%4 >= 2, orientation%4 == 3 || orientation%4 == 0, orientation >= 5
	size := picture.Rect.Size()
	if swaps {
		size.X, size.Y = size.Y, size.X
	}
	upright := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			from := image.Pt(x, y)
			if flipsX {
				from.X = size.X - 1 - x
			}
			if flipsY {
				from.Y = size.Y - 1 - y
			}
			if swaps {
				from.X, from.Y = from.Y, from.X
			}
			upright.SetRGBA(x, y, picture.RGBAAt(from.X, from.Y))
		}
	}
	return upright
}
