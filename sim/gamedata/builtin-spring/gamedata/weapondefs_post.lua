-- Spring's damage tables name only armour groups, and the original's may name a unit.
WeaponDefs.lance.damage.marshal = nil
