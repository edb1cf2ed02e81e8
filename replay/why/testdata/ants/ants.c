// A game for the tests of memory faults. Each fault is switched on by a macro, and shows at tick 20.
//
//   ants FILE JUNK    write a dump, on a machine that leaves the byte JUNK in freed memory; 0 for none
//   ants engine       answer the line protocol
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAD_TICK = 20, TICKS = 30, MAX_ANTS = 4 };

struct ant {
	uintptr_t link;
	long id, food, age;
	unsigned char load, caste;
};

static struct ant *ants[MAX_ANTS];
static int count, tick, junk, matches;
static volatile long sink;

static void *get_memory(size_t size) { return malloc(size); }

static void leave_junk(void) {
	void *blocks[2] = {malloc(sizeof(struct ant)), malloc(sizeof(struct ant))};
	for (int i = 0; i < 2; i++) free(memset(blocks[i], junk, sizeof(struct ant)));
}

static struct ant *hatch(void) {
	struct ant *ant = get_memory(sizeof *ant); // the ant
	ant->id = count + 1;
	ant->food = ant->age = 0;
#ifdef SETS_LOAD
	ant->load = 0;
#endif
	return ants[count++] = ant;
}

// peek reads a byte of a new block.
static int peek(void) {
	unsigned char *scratch = malloc(500); // the scratch
	int value = scratch[400];
	free(scratch);
	return value;
}

static void leave_on_stack(uintptr_t value) {
	volatile uintptr_t slots[32];
	for (int i = 0; i < 32; i++) slots[i] = value;
}

static uintptr_t read_stack(void) {
	volatile uintptr_t slots[32];
	return slots[16];
}

static void *race(void *ant) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	((struct ant *)ant)->food += now.tv_nsec / 1000 % 1000;
	return NULL;
}

static void bad_tick(void) {
	struct ant *first = ants[0];
#ifdef STALE_POINTER
	leave_junk();
#endif
	if (junk) leave_junk();
	struct ant *x = hatch(), *y = hatch();
#ifdef UNSET
	first->food += x->load;
#endif
#ifdef ONE_VALUE
	first->food += x->caste == 3;
#endif
#ifdef STALE_POINTER
	first->food += x->link >> 4 & 0xfffff;
#endif
#ifdef FREED
	struct ant *dead = calloc(1, sizeof *dead);
	free(dead);
	if (junk) leave_junk();
	first->food += dead->load;
#endif
#ifdef SORT
	first->food += x < y ? 1 : 2;
#endif
#ifdef HASH
	first->food += (uintptr_t)x >> 12 & 0xfffff;
#endif
#ifdef STACK
	leave_on_stack(junk);
	first->food += read_stack();
#endif
#ifdef STACK_POINTER
	leave_on_stack((uintptr_t)x);
	first->food += read_stack() >> 12 & 0xfffff;
#endif
#ifdef PID
	first->food += getpid();
#endif
#ifdef THREAD
	pthread_t thread;
	pthread_create(&thread, NULL, race, first);
	pthread_join(thread, NULL);
#endif
#ifdef LEFTOVER
	first->food += matches;
#endif
#ifdef EDIT
	first->food += EDIT;
#endif
#ifdef HARMLESS
	if (peek() > 9) sink++;
	if (read_stack() > 9) sink++;
#endif
}

static void step(void) {
	tick++;
	ants[0]->age++;
	if (tick == BAD_TICK) bad_tick();
#ifdef EARLY // the first ant is in fresh memory, which is zero
	if (tick == 5) ants[0]->food += ants[0]->load;
#endif
#ifdef LATENT // a second fault, which fresh memory hides
	if (tick == 5) ants[0]->LATENT += peek();
#endif
}

static void start(void) {
	count = tick = 0;
	matches++;
	hatch();
}

static void print_state(FILE *out) {
	fprintf(out, "{\"tick\":%d,\"orders\":[],\"ants\":[", tick);
	for (int i = 0; i < count; i++) {
		fprintf(out, "%s{\"id\":%ld,\"food\":%ld,\"age\":%ld}", i ? "," : "", ants[i]->id, ants[i]->food, ants[i]->age);
	}
	fputs("]}", out);
}

int main(int argc, char **argv) {
	if (argc == 3) {
		FILE *dump = fopen(argv[1], "w");
		junk = atoi(argv[2]);
		matches = junk > 0;
		for (start(); tick <= TICKS; step()) {
			print_state(dump);
			fputs("\n", dump);
		}
		return fclose(dump);
	}
	for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
		strstr(line, "\"open\"") ? start() : step();
		fputs("{\"protocol\":2,\"state\":", stdout);
		print_state(stdout);
		puts("}");
	}
}
