/* An install set on one target, with what is inside its wheels. The rules about loading and GPUs
 * take one and give findings; they know nothing of indexes. */
#pragma once

#include "model/entry.h"
#include "model/facts.h"
#include "model/problem_code.h"
#include "pep/tags.h"

/* How the gate comes by facts without doing I/O itself. */
typedef struct {
    /* A new reference; NULL if the wheel has not been read. */
    PwWheelFacts *(*load)(PwFile *file, void *data);
    /* The files of a project anywhere in the mirror. */
    PwFileArray *(*files_of)(const char *project, void *data);
    void *data;
} PwFactsSource;

typedef struct PwSetWheel {
    PwEntry *entry;
    PwWheelFacts *facts;            /* NULL for an sdist, or a wheel that has not been read */
    const struct PwSetWheel *named; /* the pinned or added wheel that brings it; perhaps itself */
    const char *place;              /* FILE:LINE of the pin behind it, or NULL */
} PwSetWheel;

void pw_set_wheel_free(PwSetWheel *wheel);
PW_DEFINE_ARRAY(PwSetWheels, pw_set_wheels, PwSetWheel, pw_set_wheel_free)

typedef struct {
    PwSetWheels *wheels;
    const PwPlatform *platform;
    const PwPython *python;
    const char *glibc; /* the machine's, if it is known better than from `platform`; or NULL */
    unsigned cuda;     /* the index's major, or 0 */
    const PwFactsSource *source;
} PwWheelSet;

/* The target's processor, or NULL if it is not Linux. */
const char *pw_wheel_set_linux_machine(const PwWheelSet *set);

typedef struct {
    PwProblemCode code;
    const PwSetWheel *wheel;
    const PwSetWheel *other; /* the second wheel that it takes, or NULL */
    char *headline;          /* with the place of the pin before it */
    GString *details;
} PwFinding;

void pw_finding_free(PwFinding *finding);
PW_DEFINE_ARRAY(PwFindings, pw_findings, PwFinding, pw_finding_free)

/* The headline is the wheel's release and then the formatted text. `other` may be NULL. */
PwFinding *pw_findings_add(PwFindings *findings, PwProblemCode code, const PwSetWheel *wheel,
                           const PwSetWheel *other, const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Starts a new line of details. */
void pw_finding_add_line(PwFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A line that says why the wheel is in the set. */
void pw_finding_add_origin(PwFinding *finding, const PwSetWheel *wheel);
