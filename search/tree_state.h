/* A partial trail, the checks that it violates, and a bound on what mending them will weigh. */
#include <stdlib.h>
#include <string.h>

#include "tree.h"

#define PRICELESS 16000 /* over twice any limit, so that it stays unaffordable while charged */
#define QUAD 4          /* a check's sites are padded to fours, to spare the bound its branches */

/* A site as one check sees it: the differences that may flip the check, and that surely do. */
typedef struct { int32_t site; uint32_t may, must; } neighbour;

typedef struct {
  job *job;
  neighbour *neighbours;    /* of each check, the latest site first */
  int32_t *first_neighbour;
  int32_t quads;            /* as many as the busiest check needs */
  int32_t *padded;          /* each check's sites again, filled up with sites that do not exist */
  uint32_t *domain;         /* the differences still allowed; none once a site is decided */
  uint8_t *chosen, *open;   /* open: a site's undecided options */
  uint8_t *soft;            /* how many open options touch a check */
  uint64_t *defects, *busy; /* busy: the words of `defects` that are not zero */
  int32_t busy_words;
  lanes *least_price, *price; /* what a site costs at least; `price` is priceless once decided */
  lanes *credit, *due;        /* of the last bound: what sites have left, and what checks took */
  int32_t *charged, charged_count;
  int stopped;
} search;

static inline int negative(lanes v) {
  uint64_t words[LANES / 4], any = 0;
  memcpy(words, &v, sizeof words);
  for (int i = 0; i < LANES / 4; i++) any |= words[i];
  return (any & 0x8000800080008000u) != 0;
}

static inline lanes least(lanes a, lanes b) {
  for (int i = 0; i < LANES; i++) a[i] = b[i] < a[i] ? b[i] : a[i];
  return a;
}

static inline int16_t weight_of(const difference *d) {
  return (int16_t)(d->options.last - d->options.first);
}

static inline const difference *difference_at(const search *s, int u, int value) {
  return s->job->differences + s->job->sites[u].differences.first + value;
}

static inline range option_at(const search *s, int u, int option) {
  return s->job->options[difference_at(s, u, s->chosen[u])->options.first + option];
}

static inline void allow(search *s, int u, uint32_t values) {
  s->domain[u] = values;
  s->credit[u] = s->price[u] = values ? s->least_price[u] : (lanes){0} + PRICELESS;
}

static inline int is_defect(const search *s, int c) { return s->defects[c >> 6] >> (c & 63) & 1; }

static inline void flip(search *s, range r) {
  const int32_t *flips = s->job->flips;
  uint64_t *defects = s->defects, *busy = s->busy;
  for (int i = r.first; i < r.last; i++) {
    int word = flips[i] >> 6;
    uint64_t any = (defects[word] ^= 1ull << (flips[i] & 63)) != 0;
    busy[word >> 6] = (busy[word >> 6] & ~(1ull << (word & 63))) | any << (word & 63);
  }
}

static inline void soften(search *s, range r, int change) {
  const int32_t *flips = s->job->flips;
  uint8_t *soft = s->soft;
  for (int i = r.first; i < r.last; i++) soft[flips[i]] += change;
}

/* Opens the option if it was decided, or the reverse. Returns its checks. */
static inline range toggle_option(search *s, int u, int option) {
  range r = option_at(s, u, option);
  soften(s, r, (s->open[u] ^= 1 << option) >> option & 1 ? 1 : -1);
  return r;
}

static inline void activate(search *s, int u, int value) {
  const difference *d = difference_at(s, u, value);
  s->chosen[u] = (uint8_t)value;
  s->open[u] = (uint8_t)((1 << weight_of(d)) - 1);
  flip(s, d->flips);
  soften(s, (range){d->flips.last, d->reach}, +1);
}

/* Every option must be open again. */
static inline void deactivate(search *s, int u) {
  const difference *d = difference_at(s, u, s->chosen[u]);
  s->chosen[u] = s->open[u] = 0;
  flip(s, d->flips);
  soften(s, (range){d->flips.last, d->reach}, -1);
}

#define FOR_EACH_DEFECT(s, c)                                                             \
  for (int top_ = 0; top_ < (s)->busy_words; top_++)                                      \
    for (uint64_t words_ = (s)->busy[top_]; words_; words_ &= words_ - 1)                 \
      for (uint64_t at_ = 64 * top_ + __builtin_ctzll(words_), bits_ = (s)->defects[at_], c; \
           bits_ && (c = 64 * at_ + __builtin_ctzll(bits_), 1); bits_ &= bits_ - 1)

#define FOR_EACH_SITE(s, c, u)                                                  \
  for (int quad_ = 0; quad_ < (s)->quads; quad_++)                              \
    for (int i_ = 0, u; i_ < QUAD && (u = (s)->padded[((c) * (s)->quads + quad_) * QUAD + i_], 1); i_++)

static inline lanes least_credit(const search *s, int c) {
  lanes due = (lanes){0} + PRICELESS;
  FOR_EACH_SITE(s, c, u) due = least(due, s->credit[u]);
  return due;
}

static inline void charge(const search *s, int c, lanes amount) {
  FOR_EACH_SITE(s, c, u) s->credit[u] -= amount;
}

/* Takes from `*slack` what the defects will still cost at least, and says whether any is left.

   A defect that no open option touches needs a new site. It takes the least credit among its
   sites from all of them, so that no site is paid for twice: a feasible dual of the covering LP. */
static inline int affordable(search *shared, lanes *slack) {
  const search copy = *shared, *s = &copy; /* so that no store can seem to change a pointer */
  s->job->work++;
  for (int i = 0; i < s->charged_count; i++) {
    s->due[s->charged[i]] = (lanes){0};
    FOR_EACH_SITE(s, s->charged[i], u) s->credit[u] = s->price[u];
  }
  int count = 0;
  FOR_EACH_DEFECT(s, c) {
    s->charged[count] = (int32_t)c;
    count += !s->soft[c];
  }
  lanes left = *slack, signs = left;
  for (int i = 0; i < count; i++) {
    lanes due = s->due[s->charged[i]] = least_credit(s, s->charged[i]);
    charge(s, s->charged[i], due);
    signs |= left -= due;
  }
  shared->charged_count = count;
  *slack = left;
  return !negative(signs);
}

/* Those of a site's differences that the last bound, which left `left`, does not rule out.

   Most branches fail, and this spares them a bound of their own: the defects that a difference
   touches get their dues back, and the ones that it makes take from the remaining credit. */
static inline uint32_t promising(const search *shared, int u, uint32_t values, lanes left) {
  const search copy = *shared, *s = &copy;
  const int32_t *flips = s->job->flips;
  lanes own = s->credit[u], factor = s->job->factors[s->job->sites[u].round];
  if (negative(left - own)) return 0;
  s->credit[u] = (lanes){0} + PRICELESS;
  for (uint32_t rest = values; rest; rest &= rest - 1) {
    const difference *d = difference_at(s, u, __builtin_ctz(rest));
    lanes slack = left - factor * weight_of(d), taken[d->sure - d->flips.first + 1];
    for (int i = d->flips.first; i < d->reach; i++) slack += s->due[flips[i]];
    int fresh[d->sure - d->flips.first + 1], count = 0, charged = 0, fails;
    for (int i = d->flips.first; i < d->sure; i++) {
      fresh[count] = flips[i];
      count += !(s->soft[flips[i]] | is_defect(s, flips[i]));
    }
    for (fails = negative(slack); !fails && charged < count; charged++) {
      taken[charged] = least_credit(s, fresh[charged]);
      if ((fails = negative(slack -= taken[charged])) || charged + 1 == count) break;
      charge(s, fresh[charged], taken[charged]);
    }
    while (charged--) charge(s, fresh[charged], -taken[charged]);
    values ^= rest & -rest & (uint32_t)-fails;
  }
  s->credit[u] = own;
  return values;
}

/* Counts each check's sites into `next`, and lists them once there is room for that. */
static void link_sites(const job *j, int32_t *next, int32_t *latest, neighbour *neighbours) {
  memset(latest, -1, (size_t)j->check_count * sizeof *latest);
  for (int u = j->site_count; u--;) {
    range values = j->sites[u].differences;
    for (int value = 1; value < values.last - values.first; value++) {
      const difference *d = j->differences + values.first + value;
      for (int i = d->flips.first; i < d->reach; i++) {
        int c = j->flips[i];
        next[c] += latest[c] != u;
        latest[c] = u;
        if (!neighbours) continue;
        neighbour *near = neighbours + next[c] - 1;
        *near = (neighbour){u, near->may | 1u << value, near->must | (uint32_t)(i < d->sure) << value};
      }
    }
  }
}

/* Every array comes from one zeroed block; with none yet, this only measures it. */
static size_t lay_out(search *s, char *block) {
  size_t used = 0, checks = (size_t)s->job->check_count;
  size_t slots = (size_t)s->quads * QUAD, sites = (size_t)s->job->site_count + slots;
#define TAKE(array, count)                          \
  s->array = block ? (void *)(block + used) : NULL; \
  used += ((count) + 1) * sizeof *s->array / 64 * 64 + 64;
  TAKE(neighbours, checks * slots) TAKE(padded, checks * slots) TAKE(charged, checks)
  TAKE(domain, sites) TAKE(chosen, sites) TAKE(open, sites)
  TAKE(least_price, sites) TAKE(price, sites) TAKE(credit, sites) TAKE(due, checks)
  TAKE(soft, checks) TAKE(defects, checks / 64) TAKE(busy, (size_t)s->busy_words)
  return used;
}

/* An empty trail. Returns its memory, or NULL; `first_neighbour` is to be freed too. */
static void *prepare(search *s) {
  const job *j = s->job;
  int32_t *first = s->first_neighbour = calloc(3 * ((size_t)j->check_count + 1), sizeof *first);
  if (!first) return NULL;
  int32_t *next = first + j->check_count + 1, *latest = next + j->check_count + 1;
  link_sites(j, first + 1, latest, NULL);
  for (int c = 0; c < j->check_count; c++) {
    while (s->quads * QUAD < first[c + 1]) s->quads++;
    first[c + 1] += next[c] = first[c];
  }
  s->busy_words = j->check_count / 4096 + 1;
  char *memory = calloc(lay_out(s, NULL) + 64, 1);
  if (!memory) return NULL;
  lay_out(s, memory + (64 - (uintptr_t)memory % 64));
  link_sites(j, next, latest, s->neighbours);

  int slots = s->quads * QUAD;
  for (int i = 0; i < slots; i++) allow(s, j->site_count + i, 0);
  for (int c = 0; c < j->check_count; c++)
    for (int i = 0; i < slots; i++)
      s->padded[c * slots + i] =
          first[c] + i < first[c + 1] ? s->neighbours[first[c] + i].site : j->site_count + i;
  for (int u = 0; u < j->site_count; u++) {
    int values = j->sites[u].differences.last - j->sites[u].differences.first;
    int16_t lightest = INT16_MAX;
    for (int value = 1; value < values; value++)
      if (weight_of(difference_at(s, u, value)) < lightest)
        lightest = weight_of(difference_at(s, u, value));
    s->least_price[u] = j->factors[j->sites[u].round] * lightest;
    allow(s, u, (uint32_t)((1ull << values) - 2));
  }
  return memory;
}
