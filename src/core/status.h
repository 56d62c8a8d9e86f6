/* How a numerical routine ended. */
#ifndef PACILE_CORE_STATUS_H
#define PACILE_CORE_STATUS_H

typedef enum {
  PC_OK = 0,
  PC_NOT_FINITE, /* an input was not finite, or a result overflowed */
  PC_SINGULAR    /* a system has no reliable solution in double precision */
} pc_status;

#endif
