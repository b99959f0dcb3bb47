/* Between frames (see member.h) and tar, through libarchive. Each writes its result to `fd`. */
#pragma once

#include "backends/common/transfer/member.h"

/* In GNU's format, which busybox also unpacks, and which leaves the bytes of a name alone. */
bool tar_pack(Mapping frames, int fd, Error *error) MUST_CHECK;

/* A frame for each member, as it is named in the archive. */
bool tar_list(Arena *arena, Mapping archive, int fd, Error *error) MUST_CHECK;
