#include "server/core/auth/pam.h"

#include <security/pam_appl.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static int converse(int count, const struct pam_message **messages, struct pam_response **responses,
                    void *password)
{
    for (int i = 0; i < count; i++)
        if (messages[i]->msg_style == PAM_PROMPT_ECHO_ON)
            return PAM_CONV_ERR;
    /* Some modules give no place for answers when they only have something to say. */
    if (!responses)
        return PAM_SUCCESS;
    if (count < 1 || !(*responses = calloc((size_t)count, sizeof **responses)))
        return PAM_BUF_ERR;
    for (int i = 0; i < count; i++)
        if (messages[i]->msg_style == PAM_PROMPT_ECHO_OFF)
            (*responses)[i].resp = strdup(password);
    return PAM_SUCCESS;
}

/* PAM's pause after a failure would hold up other users. The throttle does that job. */
static void skip_delay(int status G_GNUC_UNUSED, unsigned delay G_GNUC_UNUSED,
                       void *data G_GNUC_UNUSED)
{
}

static bool is_fault_of_setup(int status)
{
    return status == PAM_ABORT || status == PAM_MODULE_UNKNOWN || status == PAM_SERVICE_ERR ||
           status == PAM_SYSTEM_ERR || status == PAM_AUTHINFO_UNAVAIL || status == PAM_CONV_ERR;
}

bool pam_accepts(const char *service, const char *user, const char *password, const char *address)
{
    g_autofree char *folder = strchr(service, '/') ? g_path_get_dirname(service) : NULL;
    g_autofree char *name = g_path_get_basename(service);
    const struct pam_conv conversation = {converse, (void *)password};
    pam_handle_t *pam = NULL;
    int status = pam_start_confdir(name, user, &conversation, folder, &pam);
    if (status != PAM_SUCCESS) {
        log_error("Cannot start the pam_service %s: %s", service, pam_strerror(NULL, status));
        return false;
    }
    pam_set_item(pam, PAM_RHOST, address);
    pam_set_item(pam, PAM_FAIL_DELAY, (const void *)skip_delay);
    status = pam_authenticate(pam, PAM_SILENT | PAM_DISALLOW_NULL_AUTHTOK);
    if (status == PAM_SUCCESS)
        status = pam_acct_mgmt(pam, PAM_SILENT | PAM_DISALLOW_NULL_AUTHTOK);
    if (is_fault_of_setup(status))
        log_error("The pam_service %s failed: %s", service, pam_strerror(pam, status));
    pam_end(pam, status);
    return status == PAM_SUCCESS;
}
