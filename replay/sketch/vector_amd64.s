//go:build !purego

// vector_amd64.go says what each function does. Operands are in Go's order, with the result last.

#include "go_asm.h"
#include "textflag.h"

// OWNER_INVERSE is 1 divided by the owner prime, modulo 2^32.
#define OWNER_INVERSE 146204733

// BROADCAST sets every lane of z to a constant.
#define BROADCAST(constant, z) \
	MOVQ         constant, AX; \
	VPBROADCASTQ AX, z

// ADD_LANES leaves the sum of the lanes of a in the low half of X0, and that of b in the high half. Neither is Z0.
#define ADD_LANES(a, b) \
	VPUNPCKLQDQ   b, a, Z0;   \
	VPUNPCKHQDQ   b, a, Z1;   \
	VPADDQ        Z1, Z0, Z0; \
	VEXTRACTI64X4 $1, Z0, Y1; \
	VPADDQ        Y1, Y0, Y0; \
	VEXTRACTI128  $1, Y0, X1; \
	VPADDQ        X1, X0, X0

// func findChangedAVX512(old, now []byte, rowSize int, idMask, headMask uint64) (end int, changed uint64)
TEXT ·findChangedAVX512(SB), NOSPLIT, $0-88
	MOVQ  old_base+0(FP), SI
	MOVQ  old_len+8(FP), R8
	MOVQ  now_base+24(FP), DI
	MOVQ  rowSize+48(FP), R11
	MOVQ  idMask+56(FP), R12
	KMOVQ headMask+64(FP), K1
	XORQ  BX, BX                  // the offset of the row
	MOVQ  $1, R9                  // its bit
	XORQ  CX, CX                  // the bits of the rows that differ
	JMP   next

row:
	PREFETCHT0 1024(SI)(BX*1)
	PREFETCHT0 1024(DI)(BX*1)
	VMOVDQU8.Z (SI)(BX*1), K1, Y0
	VPCMPB     $4, (DI)(BX*1), Y0, K1, K2 // not equal
	KMOVD      K2, AX                     // not zero if the row differs
	TESTL      AX, R12
	JNZ        done
	CMPQ       R11, $32
	JLE        mark

	// Compare the rest of the row from its end, 32 bytes at a time. The last step may overlap the head.
	LEAQ  -32(BX)(R11*1), DX
	VPXOR Y1, Y1, Y1

rest:
	VMOVDQU    (SI)(DX*1), Y0
	VPTERNLOGD $0xf6, (DI)(DX*1), Y0, Y1 // Y1 |= old ^ now
	SUBQ       $32, DX
	CMPQ       DX, BX
	JGT        rest
	VPTESTMD   Y1, Y1, K2
	KMOVD      K2, DX
	ORL        DX, AX

mark:
	TESTL   AX, AX
	CMOVQNE R9, AX
	ORQ     AX, CX
	ADDQ    R9, R9
	ADDQ    R11, BX

next:
	CMPQ BX, R8
	JLT  row

done:
	MOVQ BX, end+72(FP)
	MOVQ CX, changed+80(FP)
	VZEROUPPER
	RET

// MIX is the function mix on each lane of z. Its two multipliers are in Z14 and Z15.
#define MIX(z, scratch) \
	VPSRLQ  $30, z, scratch; \
	VPXORQ  scratch, z, z;   \
	VPMULLQ Z14, z, z;       \
	VPSRLQ  $27, z, scratch; \
	VPXORQ  scratch, z, z;   \
	VPMULLQ Z15, z, z;       \
	VPSRLQ  $31, z, scratch; \
	VPXORQ  scratch, z, z

// ADD_PRODUCT adds a times b to sum, in each lane.
#define ADD_PRODUCT(a, b, sum) \
	VPMULLQ a, b, Z3; \
	VPADDQ  Z3, sum, sum

// func addCellsAVX512(rows []rowChange, groups []group, sums []int64, contents []uint64)
TEXT ·addCellsAVX512(SB), NOSPLIT, $0-96
	MOVQ  rows_base+0(FP), BX
	MOVQ  rows_len+8(FP), CX
	MOVQ  groups_len+32(FP), R8
	SHLQ  $6, R8                  // the size of the sums in bytes
	MOVQ  sums_base+48(FP), R9
	MOVQ  contents_base+72(FP), R10
	BROADCAST($0xBF58476D1CE4E5B9, Z14)
	BROADCAST($0x94D049BB133111EB, Z15)
	TESTQ CX, CX
	JZ    done

row:
	MOVQ         rowChange_before(BX), SI
	MOVQ         rowChange_after(BX), DI
	VPBROADCASTQ rowChange_weight(BX), Z12
	VPBROADCASTQ rowChange_seed(BX), Z13
	VPXORQ       Z8, Z8, Z8                 // the sums of the products with the coefficients,
	VPXORQ       Z9, Z9, Z9                 // with their middles,
	VPXORQ       Z10, Z10, Z10              // and with their tops
	MOVQ         groups_base+24(FP), R11
	XORQ         DX, DX                     // the offset of the group's sums

group:
	MOVQ       group_at(R11), AX
	KMOVD      group_mask(R11), K1
	VMOVDQU8.Z (SI)(AX*1), K1, Y0
	VMOVDQU8.Z (DI)(AX*1), K1, Y1
	VPCMPD     $4, Y0, Y1, K2      // not equal
	KORTESTB   K2, K2
	JZ         next

	// Z0 and Z1 become the old and the new values, and Z2 their differences.
	VMOVDQU64 group_picks(R11), Z4
	VMOVDQU64 group_shifts(R11), Z5
	VPERMB    Z0, Z4, Z0
	VPERMB    Z1, Z4, Z1
	VPSRAVQ   Z5, Z0, Z0
	VPSRAVQ   Z5, Z1, Z1
	VPSUBQ    Z0, Z1, Z2

	ADD_PRODUCT(group_coefficients(R11), Z2, Z8)
	ADD_PRODUCT(group_middles(R11), Z2, Z9)
	ADD_PRODUCT(group_tops(R11), Z2, Z10)

	VPMULLQ   Z12, Z2, Z2
	VPADDQ    (R9)(DX*1), Z2, Z2
	VMOVDQU64 Z2, (R9)(DX*1)

	VPADDQ    Z13, Z0, Z0
	VPADDQ    Z13, Z1, Z1
	MIX(Z0, Z4)
	MIX(Z1, Z5)
	VPSUBQ    Z0, Z1, Z1
	VPADDQ    (R10)(DX*1), Z1, Z1
	VMOVDQU64 Z1, (R10)(DX*1)

next:
	ADDQ $group__size, R11
	ADDQ $64, DX
	CMPQ DX, R8
	JLT  group

	// The estimate leaves out the low 20 bits of each coefficient. A row's differences add up to less than 2^42.
	VPSRAQ  $20, Z9, Z9
	VPADDQ  Z9, Z10, Z10
	ADD_LANES(Z10, Z8)
	VMOVDQU X0, rowChange_change(BX)
	ADDQ    $rowChange__size, BX
	DECQ    CX
	JNZ     row

done:
	VZEROUPPER
	RET

// func nextRowPowerAVX512(locators, changes []uint64) (low, high uint64)
TEXT ·nextRowPowerAVX512(SB), NOSPLIT, $0-64
	MOVQ   locators_base+0(FP), SI
	MOVQ   changes_base+24(FP), DI
	MOVQ   changes_len+32(FP), CX
	BROADCAST($const_rowPrime, Z15)
	BROADCAST($0xffffffff, Z14)
	VPXORQ Z8, Z8, Z8
	VPXORQ Z9, Z9, Z9

vector:
	VMOVDQU64 (DI), Z0
	VMOVDQU64 (SI), Z2
	VPSRLQ    $32, Z0, Z1
	VPSRLQ    $32, Z2, Z3
	VPANDQ    Z14, Z0, Z4
	VPADDQ    Z4, Z8, Z8
	VPADDQ    Z1, Z9, Z9

	// The product is Z4 + Z5·2^32 + Z7·2^64.
	VPMULUDQ Z0, Z2, Z4
	VPMULUDQ Z0, Z3, Z5
	VPMULUDQ Z1, Z2, Z6
	VPMULUDQ Z1, Z3, Z7
	VPADDQ   Z6, Z5, Z5

	// Modulo the prime 2^61 is 1, so the bits from 61 on move to the bottom.
	VPSLLQ    $3, Z7, Z7
	VPSRLQ    $61, Z4, Z0
	VPANDQ    Z15, Z4, Z4
	VPSRLQ    $29, Z5, Z1
	VPSLLQ    $32, Z5, Z5
	VPANDQ    Z15, Z5, Z5
	VPADDQ    Z0, Z4, Z4
	VPADDQ    Z1, Z5, Z5
	VPADDQ    Z7, Z4, Z4
	VPADDQ    Z5, Z4, Z4
	VPSRLQ    $61, Z4, Z0
	VPANDQ    Z15, Z4, Z4
	VPADDQ    Z0, Z4, Z4
	VMOVDQU64 Z4, (DI)

	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $const_groupSize, CX
	JNZ  vector

	ADD_LANES(Z8, Z9)
	VMOVQ   X0, low+48(FP)
	VPEXTRQ $1, X0, AX
	MOVQ    AX, high+56(FP)
	VZEROUPPER
	RET

// func nextOwnerPowerAVX512(locators, changes []uint64) (sum uint64)
TEXT ·nextOwnerPowerAVX512(SB), NOSPLIT, $0-56
	MOVQ   locators_base+0(FP), SI
	MOVQ   changes_base+24(FP), DI
	MOVQ   changes_len+32(FP), CX
	BROADCAST($const_ownerPrime, Z15)
	BROADCAST($OWNER_INVERSE, Z14)
	VPXORQ Z8, Z8, Z8

vector:
	VMOVDQU64 (DI), Z0
	VPADDQ    Z0, Z8, Z8
	VPMULUDQ  (SI), Z0, Z0

	// Subtract the multiple of the prime that has the same low half as the product.
	VPMULUDQ Z14, Z0, Z1
	VPMULUDQ Z15, Z1, Z1
	VPSRLQ   $32, Z0, Z0
	VPSRLQ   $32, Z1, Z1
	VPSUBQ   Z1, Z0, Z0

	// Add the prime to a negative result.
	VPADDQ    Z15, Z0, Z1
	VPMINUQ   Z1, Z0, Z0
	VMOVDQU64 Z0, (DI)

	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $const_groupSize, CX
	JNZ  vector

	ADD_LANES(Z8, Z8)
	VMOVQ X0, sum+48(FP)
	VZEROUPPER
	RET
