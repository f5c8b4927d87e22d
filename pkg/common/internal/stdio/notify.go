package stdio

import (
	"github.com/mark3labs/mcp-go/mcp"
)

// flushMarker is a method that no real notification has.
const flushMarker = "\x00flush"

// Notify writes a notification at once, so that it precedes any later reply.
func (c *Conn) Notify(notification mcp.JSONRPCNotification) { c.write(encode(notification)) }

// forwardNotifications writes what mcp-go queues. A list change goes to a
// client that shook hands, and to each subscription that asked for it.
func (c *Conn) forwardNotifications() {
	for notification := range c.notifications {
		params := &notification.Params
		switch notification.Method {
		case flushMarker:
			flushed, _ := params.Meta[flushMarker].(chan struct{})
			close(flushed)
		case mcp.MethodNotificationSubscriptionsAcknowledged:
			filter, _ := params.AdditionalFields["notifications"].(mcp.SubscriptionFilter)
			c.requests.setFilter(encode(params.Meta[mcp.MetaKeySubscriptionID]), filter)
			c.Notify(notification)
		case mcp.MethodNotificationToolsListChanged, mcp.MethodNotificationPromptsListChanged, mcp.MethodNotificationResourcesListChanged:
			if c.ProtocolVersion() != "" {
				c.Notify(notification)
			}
			for _, id := range c.requests.listeners(notification.Method) {
				params.Meta = map[string]any{mcp.MetaKeySubscriptionID: id}
				c.Notify(notification)
			}
		default:
			c.Notify(notification)
		}
	}
}

// flushNotifications returns once those already queued have been written.
func (c *Conn) flushNotifications() {
	flushed := make(chan struct{})
	marker := mcp.Notification{Method: flushMarker, Params: mcp.NotificationParams{Meta: map[string]any{flushMarker: flushed}}}
	c.notifications <- mcp.JSONRPCNotification{Notification: marker}
	<-flushed
}
