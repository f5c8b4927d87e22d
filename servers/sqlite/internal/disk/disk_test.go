package disk

import "testing"

func TestTheReserveStaysFree(t *testing.T) {
	const mib, gib = 1 << 20, 1 << 30
	for space, room := range map[Space]uint64{{Free: 3 * gib, Size: 500 * gib}: 2 * gib, {Free: 30 * mib, Size: 100 * mib}: 25 * mib} {
		if space.Admit(room) != nil || space.Admit(room+1) == nil {
			t.Errorf("%+v does not have room for just %d bytes", space, room)
		}
	}
	if err := (Space{}).Admit(gib); err != nil {
		t.Errorf("a disk of unknown size refused: %v", err)
	}
	if space := SpaceOf(t.TempDir()); space.Free == 0 || space.Admit(space.Size) == nil {
		t.Errorf("the temporary folder's disk is %+v", space)
	}
}
