// A small game in C, with a bug. It writes dumps, and it is an engine.
//
//   tanks play FILE    play a match, and write its dump
//   tanks loud FILE    the same, on a machine that also plays sounds
//   tanks engine       answer the line protocol
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TANKS = 16, TICKS = 100 };

struct tank {
	int id, x, speed, hull;
	unsigned char armour;
};

static struct tank *tanks[MAX_TANKS];
static int count, tick;

static void build_tank(int speed) {
	if (count == MAX_TANKS) return;
	struct tank *tank = malloc(sizeof *tank);
	if (!tank) abort();
	tank->id = count + 1;
	tank->x = 0;
	tank->speed = speed;
	tank->hull = 100; // The bug: nothing sets the armour.
	tanks[count++] = tank;
}

static void start(void) {
	while (count > 0) free(tanks[--count]);
	tick = 0;
}

// An order is a number: the speed of a new tank. The text is a JSON list of them.
static void step(char *orders) {
	tick++;
	while (*orders == '[' || *orders == ',') {
		int speed = (int)strtol(orders + 1, &orders, 10);
		if (speed > 0) build_tank(speed);
	}
	for (int i = 0; i < count; i++) {
		struct tank *tank = tanks[i];
		tank->x += tank->speed;
		if (tank->x == 60) tank->hull -= 30 - tank->armour % 16; // a mine
	}
}

static void print_state(FILE *out) {
	fprintf(out, "\"tick\":%d,\"tanks\":[", tick);
	for (int i = 0; i < count; i++) {
		struct tank *tank = tanks[i];
		fprintf(out, "%s{\"id\":%d,\"x\":%d,\"hull\":%d}", i ? "," : "", tank->id, tank->x, tank->hull);
	}
	fputs("]", out);
}

// A sound is no part of the match, but its samples stay behind in the heap.
static void play_sound(void) {
	volatile char *samples = malloc(sizeof(struct tank));
	for (size_t i = 0; samples && i < sizeof(struct tank); i++) samples[i] = 7;
	free((void *)samples);
}

static int play(const char *path, int loud) {
	FILE *dump = fopen(path, "w");
	if (!dump) return 1;
	char orders[8] = "[]";
	for (;;) {
		fprintf(dump, "{\"orders\":%s,", orders);
		print_state(dump);
		fputs("}\n", dump);
		if (tick == TICKS) return fclose(dump) != 0;
		strcpy(orders, tick % 25 == 9 ? "[2]" : "[]");
		if (loud) play_sound();
		step(orders);
	}
}

static void serve(void) {
	char *line = NULL;
	size_t size = 0;
	while (getline(&line, &size, stdin) > 0) {
		if (strstr(line, "\"op\":\"open\"")) {
			start();
		} else if (strstr(line, "\"op\":\"step\"")) {
			step(strchr(line, '['));
		} else {
			puts("{\"error\":\"there is no such request\"}");
			fflush(stdout);
			continue;
		}
		fputs("{\"protocol\":2,\"state\":{", stdout);
		print_state(stdout);
		puts("}}");
		fflush(stdout);
	}
	free(line);
}

int main(int argc, char **argv) {
	if (argc == 3) return play(argv[2], strcmp(argv[1], "loud") == 0);
	if (argc != 2 || strcmp(argv[1], "engine") != 0) {
		fputs("usage: tanks play FILE | loud FILE | engine\n", stderr);
		return 2;
	}
	serve();
	return 0;
}
