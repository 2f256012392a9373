// A scrolling area that follows new content, unless the person has scrolled up to read.
import { type ReactNode, type Ref, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

const NEAR_END_PX = 48;
const KEPT = '[data-keep="true"]';
const ABOVE_KEPT_PX = 16;

export interface ScrollerHandle {
  follow(): void;
}

/** Where following stops: at the bottom, or sooner if the element to keep would leave by the top. */
function end(area: HTMLElement): number {
  const bottom = area.scrollHeight - area.clientHeight;
  const kept = area.querySelector<HTMLElement>(KEPT);
  return kept ? Math.min(bottom, kept.offsetTop - ABOVE_KEPT_PX) : bottom;
}

export function Scroller({ children, ref }: { children: ReactNode; ref: Ref<ScrollerHandle> }) {
  const strings = useStrings();
  const viewport = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const lastKept = useRef<Element>(null);
  const [following, setFollowing] = useState(true);
  useImperativeHandle(ref, () => ({ follow: () => setFollowing(true) }), []);

  useLayoutEffect(() => {
    const area = viewport.current;
    if (!following || !area) return;
    const observer = new ResizeObserver(() => {
      const kept = area.querySelector(KEPT);
      // Someone who has scrolled on to fill in a card is brought back only by a new reply.
      area.scrollTop = kept === lastKept.current ? Math.max(area.scrollTop, end(area)) : end(area);
      lastKept.current = kept;
      lastTop.current = area.scrollTop;
    });
    for (const element of [area, ...area.children]) observer.observe(element);
    return () => observer.disconnect();
  }, [following]);

  function scrolled(area: HTMLElement) {
    const { scrollTop } = area;
    // Growing content also moves the end away, so only a move upwards stops the following.
    if (end(area) - scrollTop < NEAR_END_PX) setFollowing(true);
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  }

  return (
    <div className="pl-scroller">
      <div
        ref={viewport}
        className="pl-viewport"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can only scroll what it can focus.
        tabIndex={0}
        onScroll={(event) => scrolled(event.currentTarget)}
      >
        {children}
      </div>
      {!following && (
        <button type="button" className="pl-button pl-latest" onClick={() => setFollowing(true)}>
          <Icon name="down" />
          {strings.latest}
        </button>
      )}
    </div>
  );
}
