// A library for LD_PRELOAD, which fills only the heap blocks that come from one chain of calls.
//
// The compiler gets the chain as CALLS: the return addresses from the caller of malloc outwards. They are
// offsets within a page, which stay the same wherever the code is loaded. KBOT_FILL is the byte.
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *block, size_t size);

static const uintptr_t calls[] = {CALLS};

enum {
	page = 4096,
	length = sizeof calls / sizeof *calls,
	most_before = 6, // frames of this library and of operator new
};

static int is_from_chain(void) {
	void *stack[most_before + length];
	int depth = backtrace(stack, most_before + length);
	for (int first = 0; first + length <= depth; first++) {
		int same = 0;
		while (same < length && (uintptr_t)stack[first + same] % page == calls[same]) same++;
		if (same == length) return 1;
	}
	return 0;
}

static void *fill(char *block, size_t from, size_t size) {
	static __thread __attribute__((tls_model("initial-exec"))) volatile int busy; // backtrace may call malloc
	if (!block || from >= size || busy) return block;
	busy = 1;
	const char *byte = getenv("KBOT_FILL");
	if (byte && is_from_chain()) memset(block + from, atoi(byte), size - from);
	busy = 0;
	return block;
}

void *malloc(size_t size) { return fill(__libc_malloc(size), 0, size); }

void *memalign(size_t alignment, size_t size) { return fill(__libc_memalign(alignment, size), 0, size); }

void *aligned_alloc(size_t alignment, size_t size) { return fill(__libc_memalign(alignment, size), 0, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
	*block = fill(__libc_memalign(alignment, size), 0, size);
	return *block ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size) {
	size_t kept = malloc_usable_size(block);
	return fill(__libc_realloc(block, size), kept, size);
}
