#include "base/timestamp.h"

#include "base/format.h"
#include "base/simd.h"

#include <stdio.h>

enum { DAY = 86400, DAYS_BEFORE_1970 = 719162, DATE_AND_TIME_SIZE = 19, LAST_YEAR = 9999 };

static bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/* Days from 1970 to the first of a month, counted from 1. Month 13 is the next January. */
KS_INLINE int64_t days_until(int year, int month) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    unsigned past = (unsigned)year - 1;
    int days = (int)(past * 365 + past / 4 - past / 100 + past / 400) - DAYS_BEFORE_1970;
    return days + before[month - 1] + (month > 2 && is_leap(year));
}

/* Above every field's range unless both characters are digits. */
static int two_digits(const char *p) {
    unsigned tens = (unsigned)(p[0] - '0'), ones = (unsigned)(p[1] - '0');
    return tens <= 9 && ones <= 9 ? (int)(tens * 10 + ones) : LAST_YEAR + 1;
}

/* Reads eight bytes that must have a digit wherever `shape` has 0, and be `shape` elsewhere. Each
 * byte of `pairs` becomes the two-digit number that starts there. */
KS_INLINE bool read_pairs(const char *p, const char shape[8], uint64_t *pairs) {
    uint64_t zeros = ks_load_word(shape), digits = ks_load_word(p) ^ zeros;
    uint64_t headroom = KS_EVERY_BYTE(0x7F) - (ks_match_bytes(zeros, '0') >> 7) * 9;
    *pairs = digits * 10 + (digits >> 8);
    return (((digits + headroom) | digits) & KS_EVERY_BYTE(0x80)) == 0;
}

static int pair_at(uint64_t pairs, int at) { return (int)(pairs >> 8 * at & 0xFF); }

static bool parse_zone(const char *p, const char *end, int *offset) {
    if (end - p == 1) return (*p | ' ') == 'z';
    if (end - p != 6 || (*p != '+' && *p != '-') || p[3] != ':') return false;
    int hours = two_digits(p + 1), minutes = two_digits(p + 4);
    *offset = (hours * 60 + minutes) * (*p == '-' ? -60 : 60);
    return hours < 24 && minutes < 60;
}

ks_int ks_time_parse(ks_text text) {
    const ks_int absent = {0};
    if (text.size <= DATE_AND_TIME_SIZE) return absent;
    const char *p = text.data, *end = p + text.size, *zone = p + DATE_AND_TIME_SIZE;
    uint64_t date, clock;
    if (!read_pairs(p, "0000-00-", &date) || (p[10] | ' ') != 't' ||
        !read_pairs(p + 11, "00:00:00", &clock)) {
        return absent;
    }
    int year = pair_at(date, 0) * 100 + pair_at(date, 2), month = pair_at(date, 5);
    int day = two_digits(p + 8), hour = pair_at(clock, 0), minute = pair_at(clock, 3);
    int second = pair_at(clock, 6), offset = 0;
    if (*zone == '.') {
        do zone++;
        while (zone < end && ks_is_digit(*zone));
    }
    if (year < 1 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 60 ||
        !parse_zone(zone, end, &offset)) {
        return absent;
    }
    int64_t days = days_until(year, month) + day - 1;
    if (day > 28 && days >= days_until(year, month + 1)) return absent;
    int64_t seconds = days * DAY + ((hour * 60 + minute) * 60 + second - offset);
    return ks_time_fits(seconds) ? ks_int_of(seconds) : absent;
}

bool ks_time_fits(int64_t seconds) {
    return seconds >= days_until(1, 1) * DAY && seconds < days_until(LAST_YEAR, 13) * DAY;
}

ks_text ks_time_format(ks_arena *arena, ks_int time) {
    enum { ROOM = 80 };
    if (!ks_has(time)) return (ks_text){0};
    int64_t since_year_one = ks_or(time, 0) + (int64_t)DAYS_BEFORE_1970 * DAY;
    int64_t days = since_year_one / DAY - DAYS_BEFORE_1970;
    int clock = (int)(since_year_one % DAY), year = (int)(since_year_one / DAY / 366) + 1;
    int month = 1;
    while (days >= days_until(year, 13)) year++;
    while (days >= days_until(year, month + 1)) month++;
    int day = (int)(days - days_until(year, month)) + 1;
    char *text = ks_allocate(arena, ROOM);
    snprintf(text, ROOM, "%04d-%02d-%02dT%02d:%02d:%02dZ", year, month, day, clock / 3600,
             clock / 60 % 60, clock % 60);
    return ks_text_of(text);
}

ks_text ks_age_format(ks_arena *arena, int64_t seconds) {
    enum { S = 1, M = 60 * S, H = 60 * M, D = 24 * H, Y = 365 * D };
    static const struct form {
        int below, unit, smaller_unit;
        const char *letter, *smaller_letter;
    } forms[] = {
        {2 * M, S, 0, "s", ""},  {10 * M, M, S, "m", "s"}, {3 * H, M, 0, "m", ""},
        {8 * H, H, M, "h", "m"}, {2 * D, H, 0, "h", ""},   {8 * D, D, H, "d", "h"},
        {2 * Y, D, 0, "d", ""},  {8 * Y, Y, D, "y", "d"},  {0, Y, 0, "y", ""},
    };
    if (seconds < 0) return ks_text_of(seconds <= -2 ? "<invalid>" : "0s");
    const struct form *f = forms;
    while (f->below && seconds >= f->below) f++;
    int64_t rest = f->smaller_unit ? seconds % f->unit / f->smaller_unit : 0;
    return ks_format(arena, rest ? "%d%s%d%s" : "%d%s", seconds / f->unit, f->letter, rest,
                     f->smaller_letter);
}
